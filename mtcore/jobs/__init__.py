"""Long work: the queue, the worker, and one attempt at a job."""
