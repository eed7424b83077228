from mtcore.management.commands import train
from mtcore.nmt.cli import translate


class Command(train.Command):
    cli = translate
