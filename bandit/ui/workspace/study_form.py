"""A study's form in one tab: what it started from, what it says now, and the job it waits for."""

from dataclasses import dataclass, field

from bandit.studies.requests import Request
from bandit.ui.common.jobs import Job
from bandit.ui.common.page import new_key, tab_memory
from bandit.ui.forms.fields import Fields


@dataclass
class Form:
    """It is replaced only when the user opens or asks for another study, never by a result."""

    base: Request
    study: int | None = None
    """The study that it was made from, or last made."""
    fields: Fields = field(default_factory=lambda: Fields(new_key("form")))
    submitted: bool = False
    failure: str | None = None
    """Why the last try made no study."""
    job: Job | None = None
    """Its result will be opened."""
    running: Job | None = None
    """The page's job under way, which may be another tab's."""
    _contents: Request | str | None = None
    _of_job: Request | str | None = None
    _of_study: Request | str | None = None

    @property
    def busy(self) -> bool:
        """Whether another study has to wait."""
        return self.running is not None and not self.running.gives_way

    def submit(self) -> None:
        """A callback, so that the click outlasts a rerun that is cut short."""
        self.submitted = True

    def holds(self, contents: Request | str) -> None:
        """To be told, at each drawing, the request that the widgets make or why they make none."""
        if self._contents is None:
            self._of_job = self._of_study = contents
        elif self._contents != contents:
            self.failure = None  # it was about other settings
        self._contents = contents

    def differs_from(self, study: int) -> bool:
        return self.study != study or self._contents != self._of_study

    def follow(self, job: Job) -> None:
        self.job = self.running = job
        self.failure, self._of_job = None, self._contents

    def take_result(self) -> int | None:
        """The study that its job has just made, if it has."""
        job = self.job
        if job is None or not job.done:
            return None
        self.job, self.failure = None, job.failure
        if job.result is None:
            return None
        self.study, self._of_study = job.result, self._of_job
        return self.study


def forms() -> dict[str, Form]:
    """This tab's, by page."""
    return tab_memory("forms", dict)
