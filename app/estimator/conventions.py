"""What scikit-learn asks of an estimator, written out so that Sortwell does not need scikit-learn."""

import sys
from functools import partialmethod
from importlib import import_module
from typing import Any, Self

from msgspec.structs import asdict

from ..records.settings import Settings

_DEFAULTS = {"categories": None, "rules": None, **asdict(Settings())}
_METADATA = {"fit": ("fields", "tones"), **dict.fromkeys(("predict", "predict_proba", "score"), ("fields",))}


class NotFittedError(ValueError, AttributeError):
    """Stands in for scikit-learn's error of this name, in a program that has not imported that."""


class Estimator:
    """Each parameter is an attribute, kept as it was given. `fit` checks the values."""

    def __init__(self, **parameters: Any) -> None:
        self.set_params(**_DEFAULTS | parameters)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _DEFAULTS}

    def set_params(self, **parameters: Any) -> Self:
        """They take effect at the next `fit`."""
        if unknown := [name for name in parameters if name not in _DEFAULTS]:
            raise ValueError(f"There is no parameter “{unknown[0]}”. They are: {', '.join(_DEFAULTS)}.")
        vars(self).update(parameters)
        return self

    def __repr__(self) -> str:
        given = {name: repr(value) for name, value in self.get_params().items()}
        changed = (f"{name}={value}" for name, value in given.items() if value != repr(_DEFAULTS[name]))
        return f"{type(self).__name__}({', '.join(changed)})"

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "classes_")

    def __sklearn_tags__(self) -> Any:
        """Only scikit-learn calls this, so it has been imported by then."""
        utils = sys.modules["sklearn.utils"]
        return utils.Tags(
            estimator_type="classifier",
            target_tags=utils.TargetTags(required=False),
            classifier_tags=utils.ClassifierTags(),
            input_tags=utils.InputTags(one_d_array=True, two_d_array=False, string=True, allow_nan=True),
        )

    def get_metadata_routing(self) -> Any:
        """Every method asks for its `fields`, and `fit` for `tones` too, unless it is told otherwise."""
        if hasattr(self, "_metadata_request"):  # `clone` copies an attribute of this name
            return self._metadata_request
        request = import_module("sklearn.utils.metadata_routing").MetadataRequest(owner=type(self).__name__)
        for method, names in _METADATA.items():
            for name in names:
                getattr(request, method).add_request(param=name, alias=True)
        # A pipeline's `score` passes this on even when it is None, and fails if no step knows it.
        request.score.add_request(param="sample_weight", alias=None)
        return request

    def _set_request(self, method: str, **aliases: bool | str | None) -> Self:
        request = self.get_metadata_routing()
        for name, alias in aliases.items():
            if name not in _METADATA[method]:
                raise TypeError(f"`{method}` takes no “{name}”. It takes: {', '.join(_METADATA[method])}.")
            getattr(request, method).add_request(param=name, alias=alias)
        self._metadata_request: Any = request
        return self

    set_fit_request = partialmethod(_set_request, "fit")
    set_predict_request = partialmethod(_set_request, "predict")
    set_predict_proba_request = partialmethod(_set_request, "predict_proba")
    set_score_request = partialmethod(_set_request, "score")

    _estimator_type = "classifier"  # in place of the tags, before scikit-learn 1.6

    def _require_fitted(self) -> None:
        if not self.__sklearn_is_fitted__():
            error = getattr(sys.modules.get("sklearn.exceptions"), "NotFittedError", NotFittedError)
            raise error("This classifier is not fitted yet. Call fit(texts, labels) first.")
