from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from evalsite.accounts.access import fetch
from mtcore.jobs import queue
from mtcore.models import Job
from mtcore.web.serializers import JobStateSerializer


def _state(pk: int) -> Response:
    return Response(JobStateSerializer(Job.objects.get(pk=pk)).data)


class JobDetail(APIView):
    @extend_schema(responses=JobStateSerializer)
    def get(self, request: Request, pk: int) -> Response:
        """How far a job has come."""
        return _state(fetch(request.user, Job, pk).pk)


class Cancel(APIView):
    @extend_schema(request=None, responses=JobStateSerializer)
    def post(self, request: Request, pk: int) -> Response:
        """Stop a job that is waiting or running."""
        queue.cancel(fetch(request.user, Job, pk, edit=True))
        return _state(pk)


class Retry(APIView):
    @extend_schema(request=None, responses=JobStateSerializer)
    def post(self, request: Request, pk: int) -> Response:
        """Start a failed or cancelled job again. Training continues from its last checkpoint."""
        queue.retry(fetch(request.user, Job, pk, edit=True))
        return _state(pk)
