"""An analysis as objects, tables, figures, sentences and a report."""
