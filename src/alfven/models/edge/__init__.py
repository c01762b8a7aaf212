"""The plasma and atoms of a divertor, in steady state: the job of SOLPS."""
