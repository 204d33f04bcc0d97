"""Tables and arrays in, Plotly figures out. Every colour works on light and on dark."""
