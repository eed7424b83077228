"""The researcher's pages about a project's raters."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, Q, QuerySet
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from campaigns import deleting
from campaigns.collecting.tasks import OPEN_PLACES
from campaigns.models import Campaign, Participant, Person
from campaigns.people import linking, names, roster
from campaigns.people.pasted import read_people
from campaigns.results.wording import count
from campaigns.web.people.fields import PeopleWidget
from campaigns.web.people.forms import AddPeopleForm, LinkForm, NameForm, PersonForm
from campaigns.web.stale_links import check_link_unchanged, link_fingerprint
from evalsite.accounts.access import fetch
from evalsite.accounts.models import Project
from evalsite.accounts.pages import acts_on, show
from evalsite.common.errors import InputError
from evalsite.common.forms import errors_as_messages, errors_on
from mtcore.files.spreadsheet import CSV_TYPE, write_csv
from mtcore.models import TestSet
from mtcore.testsets.downloads import attachment

_PAGE = 50


def people(request: HttpRequest, pk: int) -> HttpResponse:
    project = fetch(request.user, Project, pk, edit=request.method == "POST", coordinators=True)
    form = AddPeopleForm(request.POST or None)
    if form.is_valid():
        with errors_on(form):
            given = read_people(form.cleaned_data["people"])
            added = roster.add_people(project, given, form.cleaned_data["namesakes"])
            messages.success(request, f"Added {count(len(added), 'rater')}.")
            return redirect("people", pk)
    wanted = request.GET.get("q", "")
    found = roster.matching(_with_open_campaigns(project), wanted)
    found.sort(key=lambda person: person.retired)
    page = Paginator(found, _PAGE).get_page(request.GET.get("page"))
    site = request.build_absolute_uri("/").removesuffix("/")
    context = {"form": form, "page": page, "wanted": wanted, "site": site}
    return show(request, "campaigns/people/people.html", project, **context)


def _with_open_campaigns(project: Project) -> QuerySet[Person]:
    is_open = Q(**{f"participants__{key}": value for key, value in OPEN_PLACES.items()})
    return project.people.annotate(open_campaigns=Count("participants", filter=is_open))


def links(request: HttpRequest, pk: int) -> StreamingHttpResponse:
    """Every personal link at once, for a mail merge."""
    project = fetch(request.user, Project, pk, edit=True, coordinators=True)
    listed = _with_open_campaigns(project).filter(retired=False, revoked=False)
    rows = [
        (
            person.name,
            request.build_absolute_uri(person.personal_path),
            " ".join(person.languages),
            vars(person)["open_campaigns"],
            person.pk,
        )
        for person in roster.matching(listed)
    ]
    header = ["rater", "link", "languages", "open_campaigns", "id"]
    return attachment("personal-links.csv", CSV_TYPE, write_csv(header, rows))


def person(request: HttpRequest, pk: int) -> HttpResponse:
    person = fetch(request.user, Person, pk, edit=request.method == "POST", coordinators=True)
    form = PersonForm(request.POST or None, person)
    if form.is_valid():
        with errors_on(form):
            roster.edit_person(person, form.details())
            messages.success(request, "Saved. Closed campaigns keep the details that they had.")
            return redirect(person)
    places = roster.places_of(person).reverse()
    context = {
        "form": form,
        "page": Paginator(places, _PAGE).get_page(request.GET.get("page")),
        "namesakes": linking.linkable_namesakes(person),
        "link": request.build_absolute_uri(person.personal_path),
        "seen": link_fingerprint(person),
    }
    return show(request, "campaigns/people/person.html", person, **context)


@acts_on(Person, coordinators=True)
def manage(request: HttpRequest, person: Person) -> None:
    action = request.POST.get("action")
    check_link_unchanged(person, request.POST.get("seen", ""))
    if action == "renew":
        roster.renew_link(person)
        messages.success(request, f"Send {person} the new link. No earlier one works.")
    elif action == "revoke":
        roster.revoke_link(person)
    elif action in ("retire", "return"):
        roster.set_retired(person, action == "retire")
    elif action == "link":
        ticked = request.POST.getlist("raters")
        raters = [each for each in linking.linkable_namesakes(person) if str(each.pk) in ticked]
        if not raters:
            raise InputError("Tick the campaigns in which the rater is this person.")
        for rater in raters:
            linking.link(rater, person)
        messages.success(request, f"Linked {person} to {count(len(raters), 'campaign')}.")


def erase(request: HttpRequest, pk: int) -> HttpResponse:
    person = fetch(request.user, Person, pk, edit=True)
    if request.method == "POST":
        deleting.erase_person(person, comments="comments" in request.POST)
        messages.success(request, "The details are erased. The ratings stay.")
        return redirect("people", person.project_id)
    context = {"places": roster.places_of(person), "namesakes": linking.linkable_namesakes(person)}
    return show(request, "campaigns/people/erase.html", person, **context)


def identity(request: HttpRequest, pk: int) -> HttpResponse:
    """A campaign's rater: their name there, and which of the project's raters they are."""
    rater = fetch(request.user, Participant, pk, edit=True, coordinators=True)
    action = request.POST.get("action")
    form = NameForm(request.POST if action == "rename" else None, initial={"name": rater.name})
    choice = LinkForm(request.POST if action == "link" else None, rater)
    if form.is_valid():
        with errors_on(form):
            names.rename(rater, form.cleaned_data["name"])
            return redirect("rater", pk)
    if choice.is_valid() or action in ("add", "unlink"):
        with errors_as_messages(request):
            if action == "link":
                linking.link(rater, choice.cleaned_data["person"])
            elif action == "add":
                linking.make_person(rater)
            else:
                linking.unlink(rater)
        return redirect("rater-identity", pk)
    context = {"rater": rater, "form": form, "choice": choice}
    return show(request, "campaigns/people/identity.html", rater.campaign, **context)


@require_POST
def choices(request: HttpRequest, pk: int) -> HttpResponse:
    """The form's list after a search. It is a POST because the ticked ids can be many."""
    testset = fetch(request.user, TestSet, pk, edit=True, coordinators=True)
    ids = {str(each.pk): each for each in Campaign.objects.filter(testset=testset).only("pk")}
    campaign = ids.get(request.GET.get("campaign", ""))
    widget = PeopleWidget(testset, campaign, request.POST.get("q", ""))
    return HttpResponse(widget.render("people", request.POST.getlist("people")))
