import json

from bs4 import BeautifulSoup

from campaigns.people.roster import Details, add_people
from tests.builders import ApiClient


def make_person(project, name="Rater A", languages=("en", "de"), **profile):
    return add_people(project, [Details(name, list(languages), **profile)], namesakes=True)[0]


def names_in(campaign):
    return list(campaign.participants.values_list("name", "person"))


def listed_tasks(client, person, **headers):
    """The text of each task under a personal link."""
    page = BeautifulSoup(client.get(person.personal_path, headers=headers).text, "lxml")
    return [" ".join(task.stripped_strings) for task in page.select("section")]


def enter(client, person, campaign):
    """The API, with the key that a campaign's page gets under a personal link."""
    page = BeautifulSoup(client.get(f"{person.personal_path}{campaign.pk}/").text, "lxml")
    return ApiClient(json.loads(page.find(id="config").text)["token"])
