from typing import Any

from campaigns.demo.install import install_demo
from evalsite.common.commands import DatabaseCommand


class Command(DatabaseCommand):
    def handle(self, *args: Any, **options: Any) -> None:
        if install_demo():
            self.stdout.write("Added the demo project. `evalsite serve --demo` prints its link.")
        else:
            self.stdout.write("The site has its demo project. For a fresh one, delete it first.")
