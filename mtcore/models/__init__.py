# ruff: noqa: F401  Django finds the models here, and so does the other code.
from mtcore.models.discarded import DiscardedPath
from mtcore.models.endpoints import CachedReply, Endpoint
from mtcore.models.glossaries import StoredGlossary
from mtcore.models.jobs import Job
from mtcore.models.media import MediaFile, MediaUse
from mtcore.models.scores import MetricResult, Tagging
from mtcore.models.texts import Output, Segment, System, TestSet
from mtcore.models.training import Corpus, Shard, TrainedModel
