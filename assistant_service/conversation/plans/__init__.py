"""Plans: reviewed by code, granted by the person, and carried out with evidence."""
