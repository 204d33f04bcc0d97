from bandit.studies.requests import TuneRequest
from bandit.studies.tune_result import Tuning
from bandit.ui import markup, tune_view
from bandit.ui.open_study import open_study, study_status
from bandit.ui.tune_form import first_sweep, tune_form

study, form = open_study(
    "Tune", "Which setting should I use, and how much does it matter?", first_sweep()
)
tune_form(form)
study_status(form, study)

if study and isinstance(result := study.result, Tuning):
    request = study.request
    assert isinstance(request, TuneRequest)
    markup.verdict(" ".join([result.verdict, *result.notes]))
    tune_view.take_the_winner(result, request, study.id)
    tune_view.sweep(result, study.id)
    markup.text(result.summary, "nb-muted nb-small")
    tune_view.recipe(result, request)
