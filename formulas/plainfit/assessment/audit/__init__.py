"""What is wrong with an equation, as it stands, inside the ranges that it is meant for."""

from plainfit.assessment.audit.findings import Audit, Case, Finding
from plainfit.assessment.audit.run import audit_model
