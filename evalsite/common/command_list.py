"""The product's commands. This imports nothing, so that `evalsite --help` answers at once."""

SUMMARIES = {
    "analyze": "Rank systems, test their differences and measure agreement, from files of ratings.",
    "backup": "Copy the database and the stored files into one file. Raters can go on working.",
    "demo": "Add the demo project, also if it was deleted.",
    "inspect": "Show how a test set file is read, or scores for it.",
    "install": "Set up what cannot share Evalsite's own libraries: `evalsite install comet`.",
    "password": "Print a link at which a researcher can choose a new password.",
    "replay": "Replay a fully rated campaign on a part of its ratings, with a goal and without.",
    "restore": "Replace this site's database and files by a backup, on SQLite or PostgreSQL.",
    "run_job": "Internal: a worker starts this to run one attempt at a job.",
    "score": "Score systems' outputs with automatic metrics.",
    "serve": "Run the web server and the workers.",
    "study": "Run a recipe: train, translate, score and create campaigns. Repeat it to resume.",
    "token": "Print a new API token for a researcher, who is created if new.",
    "train": "Train a translation system or a language model. Repeat it to resume.",
    "translate": "Translate standard input to standard output, line by line.",
    "worker": "Run jobs from one queue: cpu for scoring and imports, gpu for training.",
}

WITHOUT_A_SITE = ("inspect", "install", "score", "train", "translate")
"""The commands of `mtcore` that need no settings, models or data folder."""
