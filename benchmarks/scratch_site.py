"""A throwaway site for the benchmarks that need a database."""

import os
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from evalsite.accounts.models import Project


def scratch_project() -> "Project":
    """Set Django up on the tests' temporary data folder. Import models only after this."""
    import django
    from django.core.management import call_command

    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    call_command("migrate", verbosity=0)

    from evalsite.accounts.models import User
    from evalsite.accounts.projects import create_project

    return create_project(User.objects.create_user("researcher"), "Benchmark")
