"""Results as plain, frozen data: `check` for a model; `plan`, `grid` and `course` for a plan; `explanation` for ψ_k.

The reports read these classes, which import no report. Each public result class is a subclass that adds the methods
which call the reports. To add a field, declare it here, and name it in `reports.json_data` if it belongs in the JSON.
"""
