"""What may be said about a table without saying something about one patient."""

from __future__ import annotations

from leakcheck.tables import names

LEAST_GROUP = 11  # a value is quoted only if at least this many share it

looks_like_patient = names.is_patient_id
looks_like_id = names.is_identifier
looks_like_free_text = names.is_free_text
