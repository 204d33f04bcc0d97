from bandit.studies.requests import TuneRequest
from bandit.studies.results import Tuning
from bandit.ui.common import markup
from bandit.ui.tune import results
from bandit.ui.tune.form import first_sweep, tune_form
from bandit.ui.workspace.open_study import open_study, study_status

study, form = open_study(
    "Tune", "Which setting should I use, and how much does it matter?", first_sweep()
)
tune_form(form)
study_status(form, study)

if study and isinstance(result := study.result, Tuning):
    request = study.request
    assert isinstance(request, TuneRequest)
    markup.verdict(" ".join([result.verdict, *result.notes]), result.specs)
    results.take_the_winner(result, request, study.id)
    results.sweep(result, study.id)
    markup.text(result.summary, "nb-muted nb-small")
    results.how_to_repeat(result, request)
