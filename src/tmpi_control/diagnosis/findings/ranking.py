"""All the findings of a diagnosis."""

from __future__ import annotations

from tmpi_control.diagnosis.diagnosis import Diagnosis
from tmpi_control.diagnosis.findings import controller, odometry, robot
from tmpi_control.diagnosis.findings.finding import Finding


def findings_of(diagnosis: Diagnosis) -> list[Finding]:
    """Return the findings, the worst first."""
    found = (
        finding for part in (odometry, robot, controller) for finding in part.findings(diagnosis)
    )
    return sorted(found, key=lambda finding: (-finding.severity, -finding.seconds))
