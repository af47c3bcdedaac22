"""Paragraphs of sentences, with numbered references."""

from dataclasses import dataclass, field

KMEANS_PLUS_PLUS = "Arthur D, Vassilvitskii S (2007), Proceedings of SODA, 1027-1035"
SILHOUETTE = "Rousseeuw PJ (1987), Journal of Computational and Applied Mathematics 20:53-65"
WARD = "Ward JH (1963), Journal of the American Statistical Association 58:236-244"
STABILITY = "Hennig C (2007), Computational Statistics & Data Analysis 52:258-271"
ADJUSTED_RAND = "Hubert L, Arabie P (1985), Journal of Classification 2:193-218"
FALSE_DISCOVERIES = (
    "Benjamini Y, Hochberg Y (1995), Journal of the Royal Statistical Society B 57:289-300"
)


@dataclass
class Methods:
    """The text so far."""

    paragraphs: list[list[str]] = field(default_factory=list)
    references: list[str] = field(default_factory=list)

    @property
    def sentences(self) -> list[str]:
        """Those of all paragraphs."""
        return [sentence for paragraph in self.paragraphs for sentence in paragraph]

    def say(self, *sentences: str) -> None:
        """Add sentences to the last paragraph. Empty ones are skipped."""
        self.paragraphs[-1] += filter(None, sentences)

    def cite(self, reference: str) -> str:
        """The reference's number in brackets. A new one joins the list."""
        if reference not in self.references:
            self.references.append(reference)
        return f"[{self.references.index(reference) + 1}]"
