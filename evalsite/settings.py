"""Settings. Each one that an operator may change is read from the environment."""

from datetime import timedelta
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit

import environ
from django.core.exceptions import ImproperlyConfigured

from evalsite.common.home import data_folder, secret_key

env = environ.Env()

PACKAGE = Path(__file__).resolve().parent
# A wheel has templates/, static/ and recipes/ inside the package, and a checkout beside it.
ASSETS = PACKAGE if (PACKAGE / "static").is_dir() else PACKAGE.parent
HOME = data_folder()
# Kept with the data, so that a service, a shell and cron all reach the same database.
env.read_env(HOME / "settings.env")

SECRET_KEY = env.str("EVALSITE_SECRET_KEY", "") or secret_key(HOME)
DEBUG = env.bool("EVALSITE_DEBUG", False)
SERVES_DEMO = env.bool("EVALSITE_SERVES_DEMO", False)  # Only `evalsite serve` sets it.
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]", *env.list("EVALSITE_HOSTS", default=[])]

SITE_URL = env.str("EVALSITE_URL", "").rstrip("/")
_address = urlsplit(SITE_URL)
if SITE_URL:
    if _address.scheme not in ("http", "https") or not _address.hostname or _address.path:
        raise ImproperlyConfigured("EVALSITE_URL must look like https://mt.example.org, no path.")
    ALLOWED_HOSTS.append(_address.hostname)
    CSRF_TRUSTED_ORIGINS = [SITE_URL]
# Evalsite itself speaks only HTTP, so an HTTPS address means that a proxy stands before it.
PROXIES = env.int("EVALSITE_PROXIES", int(_address.scheme == "https"))
if _address.scheme == "https":
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_SSL_HOST = _address.netloc
    SECURE_REDIRECT_EXEMPT = ["^healthz$"]
    # Browsers' preload lists ask for a year, so by default nobody can enter the site in one.
    SECURE_HSTS_SECONDS = env.int("EVALSITE_HSTS_DAYS", 180) * 24 * 60 * 60
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

INSTALLED_APPS = [
    "evalsite",
    "evalsite.accounts",
    "mtcore",
    "campaigns",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "axes",
    "django_htmx",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "template_partials",
]

MIDDLEWARE = [
    "evalsite.common.middleware.visitor_address",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "evalsite.common.middleware.limit_size",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "evalsite.accounts.authentication.TokenDownloads",
    "evalsite.common.middleware.SignInRequired",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "axes.middleware.AxesMiddleware",
    "evalsite.accounts.guessing.limit_guesses",
    "evalsite.common.once.send_once",
    "evalsite.common.middleware.Faults",
]

ROOT_URLCONF = "evalsite.urls"
FORM_RENDERER = "evalsite.common.forms.Renderer"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "mtcore.web.systems.views.missing_libraries",
            ],
            "builtins": [
                "django.contrib.humanize.templatetags.humanize",
                "django.templatetags.static",
                "template_partials.templatetags.partials",
                "evalsite.common.filters",
                "campaigns.web.names",
            ],
        },
    }
]

STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS / "static"]
WHITENOISE_USE_FINDERS = True  # No collectstatic step between installing and serving.
MEDIA_ROOT = HOME / "files"
UPLOAD_MB = env.int("EVALSITE_UPLOAD_MB", 1000)

DATABASES: dict[str, dict[str, Any]] = {
    "default": env.db("DATABASE_URL")
    if env.str("DATABASE_URL", "")
    else {"ENGINE": "django.db.backends.sqlite3", "NAME": HOME / "evalsite.sqlite3"}
}
DATABASES["default"] |= {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    DATABASES["default"]["OPTIONS"] = {
        # A deferred transaction that starts to write fails at once under contention; an immediate
        # one waits its turn. FULL makes an acknowledged rating survive a power cut.
        "transaction_mode": "IMMEDIATE",
        "timeout": 60,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
    }
else:
    DATABASES["default"].setdefault("OPTIONS", {}).setdefault("connect_timeout", 5)
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

_broker_file = quote((HOME / "broker.sqlite3").as_posix(), safe="/:")
BROKER_URL = env.str("EVALSITE_BROKER_URL", "") or f"sqla+sqlite:///{_broker_file}"
# Each kind of job, with its queue and the function that takes an `Attempt` and the parameters.
# Only a job's own process imports the function, as it may bring torch or spaCy. The database holds
# the kind and the names of the parameters, so renaming either needs a migration. The queue "either"
# is gpu while a worker of that queue has a card, and otherwise cpu.
JOB_KINDS = {
    "score": ("cpu", "mtcore.scoring.job.score_testset"),
    "score-with-model": ("either", "mtcore.scoring.job.score_testset"),
    "clean-corpus": ("cpu", "mtcore.systems.corpora.cleaning_job.clean_corpus"),
    "find-overlaps": ("cpu", "mtcore.systems.corpora.overlaps.find_overlaps"),
    "derive-corpus": ("cpu", "mtcore.systems.corpora.synthetic_job.derive_corpus"),
    # This can take hours, and scoring must not wait behind it.
    "derive-with-model": ("gpu", "mtcore.systems.corpora.synthetic_job.derive_corpus"),
    "shards": ("gpu", "mtcore.systems.corpora.synthetic_job.help_with_shards"),
    "train": ("gpu", "mtcore.systems.training_jobs.train_model"),
    "fetch-model": ("cpu", "mtcore.systems.training_jobs.fetch_model"),
    "translate": ("either", "mtcore.systems.translating_jobs.translate_testset"),
    "perplexity": ("either", "mtcore.systems.translating_jobs.measure_perplexity"),
    # These need no card, but can take hours too.
    "llm-translate": ("gpu", "mtcore.systems.endpoints.translating.translate_testset"),
    "llm-judge": ("gpu", "mtcore.systems.endpoints.judging.judge_testset"),
    "trial": ("cpu", "mtcore.systems.translating_jobs.try_text"),
    "study-score": ("cpu", "campaigns.studies.jobs.score"),
    "study-score-with-model": ("either", "campaigns.studies.jobs.score"),
    "study-testset": ("cpu", "campaigns.studies.saving_jobs.save_testset"),
    "study-output": ("cpu", "campaigns.studies.saving_jobs.save_output"),
    "study-campaign": ("cpu", "campaigns.studies.saving_jobs.save_campaign"),
}
# The models that editors may use for learned metrics, each as METRIC=MODEL.
METRIC_MODELS = env.list("EVALSITE_METRIC_MODELS", default=[])
# Functions that each cpu worker calls every few seconds, also while it runs a job.
PERIODIC = [
    "campaigns.goals.steering.steer_all",
    "campaigns.studies.running.advance_all",
    "campaigns.collecting.additions.finish_additions",
    "campaigns.collecting.redealing.finish_settling",
    "campaigns.deleting.finish_deleting",
    "mtcore.models.discarded.remove_discarded",
]
USE_PROCESS_POOL = True  # Only the tests turn it off. See `evalsite.common.pool`.

CACHES: dict[str, dict[str, Any]] = {
    "default": {"BACKEND": "django.core.cache.backends.locmem.LocMemCache"},
    "guesses": {
        "BACKEND": "django.core.cache.backends.locmem.LocMemCache",
        "LOCATION": "guesses",
        "OPTIONS": {"MAX_ENTRIES": 10_000},
    },
}

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "django.contrib.auth.backends.ModelBackend",
]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
PASSWORD_RESET_TIMEOUT = 24 * 60 * 60
LOGIN_URL = LOGOUT_REDIRECT_URL = "login"
LOGIN_REDIRECT_URL = "projects"
# Name and address together, so that one person's typos do not lock out a whole office.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_FAILURE_LIMIT = 8
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_RESET_ON_SUCCESS = True
AXES_LOCKOUT_TEMPLATE = "evalsite/accounts/locked.html"
AXES_VERBOSE = False

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "img-src": ["'self'", "data:"],
        "object-src": ["'none'"],
        "base-uri": ["'none'"],
        "form-action": ["'self'"],
        "frame-ancestors": ["'none'"],
    }
}

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["evalsite.accounts.authentication.ResearcherToken"],
    "DEFAULT_PERMISSION_CLASSES": [
        "rest_framework.permissions.IsAuthenticated",
        "evalsite.common.api_keys.KnownKeysOnly",
    ],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PARSER_CLASSES": [
        "evalsite.common.api.StorableJson",
        "rest_framework.parsers.FormParser",
        "rest_framework.parsers.MultiPartParser",
    ],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "evalsite.common.api.AlwaysJson",
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "evalsite.common.api.handle_exception",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Evalsite API",
    "VERSION": "1",
    "DESCRIPTION": "Upload test sets, run rating campaigns and read their results.",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "COMPONENT_SPLIT_REQUEST": True,
    "SERVE_AUTHENTICATION": [],  # It is public, so a rater's token must not get in the way.
    "SERVE_INCLUDE_SCHEMA": False,
    "POSTPROCESSING_HOOKS": [
        "drf_spectacular.hooks.postprocess_schema_enums",
        "evalsite.common.api.describe_refusals",
    ],
}

LANGUAGE_CODE = "en"
LOCALE_PATHS = [PACKAGE.parent / "campaigns" / "locale"]  # For the phrases of the templates too.
TIME_ZONE = env.str("EVALSITE_TIME_ZONE", "UTC")

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "plain": {"()": "evalsite.operations.logs.WithoutSecrets", "fmt": "%(asctime)s %(message)s"}
    },
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {"django": {"handlers": []}, "django.request": {"level": "ERROR"}},
}
