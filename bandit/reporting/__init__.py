"""Results in; sentences, tables, figures and the HTML report out."""
