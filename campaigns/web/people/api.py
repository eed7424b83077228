"""A project's raters, and which of them a campaign's rater is."""

from dataclasses import replace
from typing import Any

from django.db import transaction
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from campaigns import deleting
from campaigns.models import Participant, Person
from campaigns.people import linking, names, roster
from evalsite.accounts.access import fetch, rights
from evalsite.accounts.models import Project
from evalsite.common.api import validated
from evalsite.common.errors import InputError


class NewPersonSerializer(serializers.Serializer):
    name = serializers.CharField(max_length=names.LONGEST_NAME)
    languages = serializers.ListField(
        child=serializers.CharField(max_length=roster.LONGEST_LANGUAGE),
        max_length=roster.MOST_LANGUAGES,
        required=False,
        help_text="Codes or English names.",
    )
    professional = serializers.BooleanField(
        source="is_professional", allow_null=True, required=False
    )
    bilingual = serializers.BooleanField(source="is_bilingual", allow_null=True, required=False)
    native_language = serializers.CharField(
        max_length=roster.LONGEST_LANGUAGE, allow_blank=True, required=False
    )


class NewPeopleSerializer(serializers.Serializer):
    people = serializers.ListField(
        child=NewPersonSerializer(), min_length=1, max_length=roster.MOST_PEOPLE
    )
    namesakes = serializers.BooleanField(
        default=False, help_text="Add different people under names that are there already."
    )


class PersonSerializer(NewPersonSerializer):
    id = serializers.IntegerField(read_only=True)
    retired = serializers.BooleanField(help_text="No longer offered for campaigns.")
    url = serializers.SerializerMethodField(
        help_text="The personal link. Null if it is revoked, and for a viewer."
    )

    def get_url(self, person: Person) -> str | None:
        if person.revoked or not self.context["can_coordinate"]:
            return None
        return self.context["request"].build_absolute_uri(person.personal_path)


class ErasureSerializer(serializers.Serializer):
    comments = serializers.BooleanField(default=True, help_text="Erase their comments too.")


class RaterIdentitySerializer(serializers.Serializer):
    id = serializers.IntegerField(read_only=True)
    name = serializers.CharField(max_length=names.LONGEST_NAME)
    person = serializers.IntegerField(
        source="person_id", allow_null=True, help_text="The id of the project's rater, or null."
    )


def _shown(request: Request, project: Project, people: Any, many: bool = False) -> Any:
    context = {"request": request, **rights(request.user, project)}
    return PersonSerializer(people, many=many, context=context).data


class People(APIView):
    @extend_schema(operation_id="people_list", responses=PersonSerializer(many=True))
    def get(self, request: Request, pk: int) -> Response:
        """The project's raters. Their ids go into `people` of a new campaign."""
        project = fetch(request.user, Project, pk, coordinators=True)
        return Response(_shown(request, project, project.people.all(), many=True))

    @extend_schema(request=NewPeopleSerializer, responses={201: PersonSerializer(many=True)})
    def post(self, request: Request, pk: int) -> Response:
        """Add raters to the project: all of them, or none."""
        project = fetch(request.user, Project, pk, edit=True, coordinators=True)
        data = validated(request, NewPeopleSerializer)
        given = [roster.Details(**each) for each in data["people"]]
        added = roster.add_people(project, given, data["namesakes"])
        return Response(_shown(request, project, added, many=True), 201)


class PersonDetail(APIView):
    @extend_schema(responses=PersonSerializer)
    def get(self, request: Request, pk: int) -> Response:
        person = fetch(request.user, Person, pk, coordinators=True)
        return Response(_shown(request, person.project, person))

    @extend_schema(request=PersonSerializer, responses=PersonSerializer)
    def patch(self, request: Request, pk: int) -> Response:
        """Change or retire them. Closed campaigns keep the name and profile that they had."""
        person = fetch(request.user, Person, pk, edit=True, coordinators=True)
        data = validated(request, PersonSerializer, partial=True)
        retired = data.pop("retired", person.retired)
        roster.edit_person(person, replace(roster.details_of(person), **data))
        roster.set_retired(person, retired)
        return Response(_shown(request, person.project, person))


class Erasure(APIView):
    @extend_schema(request=ErasureSerializer, responses={204: None})
    def post(self, request: Request, pk: int) -> Response:
        """Delete the person, and erase their details in all their campaigns. The ratings stay."""
        person = fetch(request.user, Person, pk, edit=True)
        deleting.erase_person(person, **validated(request, ErasureSerializer))
        return Response(status=204)


class PersonalLink(APIView):
    @extend_schema(request=None, responses=PersonSerializer)
    def post(self, request: Request, pk: int) -> Response:
        """Replace the personal link. The old one stops working at once."""
        person = fetch(request.user, Person, pk, edit=True, coordinators=True)
        roster.renew_link(person)
        return Response(_shown(request, person.project, person))

    @extend_schema(responses={204: None})
    def delete(self, request: Request, pk: int) -> Response:
        """Revoke the personal link. Links to single campaigns keep working."""
        roster.revoke_link(fetch(request.user, Person, pk, edit=True, coordinators=True))
        return Response(status=204)


class RaterIdentity(APIView):
    @extend_schema(responses=RaterIdentitySerializer)
    def get(self, request: Request, pk: int) -> Response:
        rater = fetch(request.user, Participant, pk, coordinators=True)
        return Response(RaterIdentitySerializer(rater).data)

    @extend_schema(request=RaterIdentitySerializer, responses=RaterIdentitySerializer)
    def patch(self, request: Request, pk: int) -> Response:
        """Rename a campaign's rater, or say which of the project's raters they are."""
        rater = fetch(request.user, Participant, pk, edit=True, coordinators=True)
        data = validated(request, RaterIdentitySerializer, partial=True)
        wanted = data.get("person_id", rater.person_id)
        with transaction.atomic():
            if wanted is None:
                linking.unlink(rater)
            elif wanted != rater.person_id:
                person = rater.campaign.project.people.filter(pk=wanted).first()
                if person is None:
                    raise InputError(f"This project has no rater with the id {wanted}.", "person")
                linking.link(rater, person)
            names.rename(rater, data.get("name", rater.name))
        return Response(RaterIdentitySerializer(rater).data)


class PersonFromRater(APIView):
    @extend_schema(request=None, responses={201: PersonSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Add a campaign's rater to the project's raters, as a new person."""
        rater = fetch(request.user, Participant, pk, edit=True, coordinators=True)
        person = linking.make_person(rater)
        return Response(_shown(request, person.project, person), 201)
