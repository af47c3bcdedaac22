"""The methods' sentences on outcomes and survival."""

from clustory.figures.number_formats import p_equals
from clustory.figures.view import View
from clustory.report.methods.paragraphs import Methods
from clustory.wording import counted

WILSON = "Wilson EB (1927), Journal of the American Statistical Association 22:209-212"
KAPLAN_MEIER = (
    "Kaplan EL, Meier P (1958), Journal of the American Statistical Association 53:457-481"
)


def describe_outcomes(methods: Methods, results: View) -> None:
    """How each was estimated and tested."""
    measures = {each.measure for each in results.outcomes.estimates} if results.outcomes else set()
    if measures:
        methods.say("Outcomes took no part in the clustering, and missing ones were left out.")
    if "rate" in measures:
        methods.say(f"Their rates have Wilson's 95% intervals {methods.cite(WILSON)}.")
    if "mean" in measures:
        methods.say("Their means have 95% intervals by Student's t.")
    if (found := results.survival) and (follow_up := results.annotations.follow_up):
        methods.say(
            f"Survival ({follow_up.name} until {follow_up.event}:"
            f" {counted(found.events.sum(), 'event')} in"
            f" {counted(found.median.n[-1], 'observation')}) took no part in the clustering. It was"
            f" estimated by the Kaplan-Meier method {methods.cite(KAPLAN_MEIER)}, with 95%"
            " intervals on the log-log scale."
        )
        if found.df:
            methods.say(
                f"The curves were compared by the log-rank test (χ² = {found.chi_squared:.3g},"
                f" {counted(found.df, 'degree')} of freedom, {p_equals(found.median.p)})."
            )
