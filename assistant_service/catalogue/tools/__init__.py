"""One module for each subject. The registry collects every Tool that is declared here."""
