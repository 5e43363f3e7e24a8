"""Trained models."""

import os
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from brood import _core
from brood._errors import InputError, warn
from brood._tables import Table, errors_naming, is_path, renamed


def _labels(texts: list[str]) -> NDArray[Any]:
    """A file holds classes as text, which is read back as numbers wherever it spells them."""
    if set(texts) <= {"False", "True"}:
        return np.array([text == "True" for text in texts])
    for number in (int, float):
        try:
            values = [number(text) for text in texts]
        except ValueError:
            continue
        spellings = zip(texts, map(str, values), strict=True)
        if all(own in (text, f"{text}.0") for text, own in spellings):
            return np.array(values)
    return np.array(texts)


class Model:
    """A trained network with all that it takes to read raw rows, or else a plain vector.

    `run.model` and `brood.load_model` give one. It is the file of `brood train --out`, and pickles.
    """

    __module__ = "brood"

    def __init__(self, text: bytes, place: str | os.PathLike[str] = "the model") -> None:
        self._text = text
        self._model = _core.Model(text, place)
        self._about = self._model.describe()
        classes = self._about.get("classes")
        #: The classes, in the order of their probabilities; None unless it classifies.
        self.classes: NDArray[Any] | None = _labels(classes) if classes else None
        #: The names of the columns that it uses.
        self.inputs: list[str] = self._about.get("inputs", [])

    @property
    def genes(self) -> NDArray[np.float32]:
        """A copy of the vector, or of each layer's neurons in turn: its weights, then its bias."""
        return self._model.genes()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the model's file. It replaces another model, but no other kind of file."""
        _core.write_model_text(path, self._text)

    def export_onnx(self, path: str | os.PathLike[str], *, double: bool = False) -> None:
        """Writes it for ONNX Runtime, as `brood export` does."""
        self._require_network()
        if warning := self._model.export_onnx(path, double):
            warn(warning)

    def predict(self, data: Any, **read_options: Any) -> NDArray[Any]:
        """The class or the value for each row; with several targets, a row of values.

        `data` is an array or a DataFrame, or a path with the options of `brood predict`.
        Columns are matched by name where there are names, and otherwise by position.
        """
        outputs = self._outputs(data, read_options)
        if self.classes is not None:
            return self.classes[outputs.argmax(axis=1)]
        return outputs[:, 0] if outputs.shape[1] == 1 else outputs

    def predict_proba(self, data: Any, **read_options: Any) -> NDArray[np.float64]:
        """For each row, the probability of each of `classes`."""
        if self.classes is None:
            raise InputError("this model has no classes, so it has no probabilities; use predict()")
        return self._outputs(data, read_options)

    def reset(self) -> None:
        """Starts an episode. A dense network has no memory, so it has nothing to clear."""

    def act(self, observation: ArrayLike) -> Any:
        """The action for a raw observation: an int if actions are discrete, or else an array."""
        self._require_network()
        row = np.asarray(observation, np.float64)
        if row.size != len(self.inputs):
            raise InputError(f"an observation has {len(self.inputs)} numbers, not {row.shape}")
        outputs = self._outputs(row.reshape(1, -1), {})[0]
        if self.classes is None:
            return outputs.astype(np.float32)
        return self.classes[outputs.argmax()].item()

    def _require_network(self) -> None:
        if not self._about["is_network"]:
            raise InputError("this model is a plain vector and no network; it is in model.genes")

    def _outputs(self, data: Any, read_options: dict[str, Any]) -> NDArray[np.float64]:
        self._require_network()
        names: dict[str, str] = {}
        if isinstance(data, list | tuple):
            data = np.array(data, object if np.asarray(data).dtype.kind == "U" else None)
        if isinstance(data, np.ndarray) and data.ndim == 1 and len(self.inputs) > 1:
            raise InputError(f"the rows have the shape {data.shape}; for one row, give [row]")
        if is_path(data):
            outputs, warnings = self._model.predict_file(data, read_options)
        elif not read_options and self._is_plain(data):
            outputs, warnings = self._model.predict_numbers(np.ascontiguousarray(data, np.float64))
        else:
            table = Table()
            table.add(data, "the data")
            file = table.file()
            names[file.path()] = "<data>"
            with errors_naming(names):
                options = table.read_options() | read_options
                outputs, warnings = self._model.predict_file(file.path(), options)
        if warnings:
            warn(renamed(warnings, names))
        return outputs

    def _is_plain(self, data: Any) -> bool:
        return (
            self._about["takes_numbers"]
            and type(data) is np.ndarray
            and data.dtype.kind in "fiu"
            and data.shape[1:] == (len(self.inputs),)
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return Model, (self._text,)

    def __repr__(self) -> str:
        genes = self._about["genes"]
        if not self._about["is_network"]:
            return f"<brood model: a vector of {genes} genes>"
        sizes = "-".join(map(str, self._about["sizes"]))
        classes = "" if self.classes is None else f", {len(self.classes)} classes"
        return f"<brood model: a {sizes} network, {genes} weights{classes}>"


def load_model(path: str | os.PathLike[str]) -> Model:
    """Reads a model that `Model.save` or `brood train --out` wrote."""
    return Model(_core.read_model_text(path), path)
