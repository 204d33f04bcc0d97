"""The experiment of Li, Chu, Langford and Schapire 2010."""
