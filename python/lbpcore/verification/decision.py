"""What a verifier says of two photos."""

from typing import Literal, NamedTuple, Self, TypeAlias

Verdict: TypeAlias = Literal["same", "different", "unsure"]


class _Outcome(NamedTuple):
    score: float
    same: bool


class Decision(_Outcome):
    """Whether two photos show one person. It unpacks as (score, same), and is true only if the verdict is "same".

    Attributes
    ----------
    score : float
        Higher is more alike.
    same : bool
    verdict : {"same", "different", "unsure"}
    reason : str or None
        Why it is unsure: "too dark", "too soft", "too noisy", "cut off" or "too close to call".
    threshold : float
        The score that these two photos need in order to be called the same.
    far : float or None
        At most this share of the strangers that the model was calibrated on did as well. It is None for photos that
        are flawed or share a backdrop, as it would not hold for them, and for a model without a calibration.
    """

    verdict: Verdict
    reason: str | None
    threshold: float
    far: float | None

    def __new__(cls, score: float, verdict: Verdict, reason: str | None, threshold: float, far: float | None) -> Self:
        decision = super().__new__(cls, score, verdict == "same")
        decision.verdict, decision.reason, decision.threshold, decision.far = verdict, reason or None, threshold, far
        return decision

    def __getnewargs__(self) -> tuple[object, ...]:
        return self.score, self.verdict, self.reason, self.threshold, self.far

    def __bool__(self) -> bool:
        return self.same

    def __repr__(self) -> str:
        reason = f", reason={self.reason!r}" if self.reason else ""
        return f"Decision(score={self.score:.3f}, verdict={self.verdict!r}{reason})"
