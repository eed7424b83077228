# ruff: noqa: F401
from campaigns.models.campaigns import Campaign, Entry, Memory, Participant, Practice, Selection
from campaigns.models.evaluations import Evaluation, Inclusion
from campaigns.models.goals import Decision, Goal
from campaigns.models.imports import RatingBlock, RatingImport
from campaigns.models.people import Person
from campaigns.models.prefills import Prefill
from campaigns.models.reuse import Reuse, Unrated
from campaigns.models.studies import Product, Study, StudyStep
from campaigns.models.terms import LaunchGlossary
from campaigns.models.work import Assignment, Item, Judgement, Passage
