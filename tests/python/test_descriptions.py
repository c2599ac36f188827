"""Layers and initialisers: their classes come from the library's tables."""

import copy
import inspect
import pickle
import pydoc
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse
from numpy.testing import assert_allclose, assert_array_equal

import mere
from mere._kinds import KINDS

DESCRIBED = [kind for kind in KINDS.values() if kind.has_class]


def test_names_are_as_papers_spell_them():
    names = "ESN NLAT1 NLAT2 NLAT3 ExtendedSquare PartialSquare Pad Ridge Chain Parallel Identity"
    assert {*names.split(), "Delay", "Extend", "sparse", "log_uniform"} <= set(mere.__all__)


@pytest.mark.parametrize("kind", DESCRIBED, ids=lambda kind: kind.name)
def test_every_type_has_a_class_with_a_signature_and_help(kind):
    cls = getattr(mere, kind.python_name)
    assert cls._kind is kind
    assert list(inspect.signature(cls).parameters) == list(kind.options)
    page = " ".join(pydoc.render_doc(cls, renderer=pydoc.plaintext).replace("|", " ").split())
    for text in [kind.help[1:], *(option.help for option in kind.options.values())]:
        assert " ".join(text.replace("|", " ").split()) in page
    assert not set(kind.options) & set(dir(cls.__base__))


def test_every_public_name_loads_and_shows_in_help():
    page = pydoc.render_doc(mere, renderer=pydoc.plaintext)
    assert {"Forecaster", "Regressor", "datasets", "metrics", "plot"} <= set(dir(mere))
    assert [name for name in mere.__all__ if name not in page] == []


def test_a_star_import_brings_the_estimators_and_hides_no_package():
    names = {}
    exec("from mere import *", names)
    assert {"Classifier", "Regressor", "SequenceRegressor", "Forecaster"} <= set(names)
    assert "dask" not in names


def test_a_printed_model_shows_every_random_part():
    cell = mere.ESN(3, weights=np.eye(3) / 2, input_weights=np.ones((3, 1)))
    text = str(mere.Model(cell, inputs=1, seed=7))
    assert "seed 7" in text
    assert "bias=uniform(scale=0.5)" in text
    fixed = [mere.Model(cell.replace(bias=0), inputs=1, seed=seed) for seed in (1, 2)]
    assert "uniform" not in str(fixed[0])
    assert_array_equal(fixed[0].run(np.ones(5)), fixed[1].run(np.ones(5)))


def test_an_option_may_be_called_self():
    assert_array_equal(np.diag(mere.self_loop_cycle(self=2).replace(self=3)(4)), 3)


def test_model_takes_every_option_of_a_network():
    assert list(inspect.signature(mere.Model).parameters) == list(KINDS["network"].options)


def test_stubs_let_a_type_checker_find_mistakes(python):
    if not (Path(mere.__file__).parent / "_types.pyi").exists():
        pytest.skip("a build with sanitizers has no stubs")
    Path("user.py").write_text(
        "import mere\n"
        "cell = mere.ESN(30, weights=mere.sparse(radius=1.2), leak=[0.5] * 30)\n"
        "mere.Model(mere.Chain(mere.Extend(cell), mere.NLAT2()), mere.Ridge(1e-6))\n"
        "mere.ESN(30, leek=0.5)  # type: ignore[call-arg]\n"
        "mere.ESN(30, activation='cosh')  # type: ignore[arg-type]\n"
        "mere.Model(mere.sparse())  # type: ignore[arg-type]\n"
    )
    assert "Success" in python("-m", "mypy", "--strict", "--no-incremental", "user.py")


def test_options_read_back_with_their_defaults():
    cell = mere.ESN(np.int64(3), leak=[0.1, 0.2, 0.3], modifiers=[mere.Pad(2)], bias=None)
    assert (cell.neurons, cell.activation, cell.inputs) == (3, "tanh", None)
    assert cell.bias.scale == 0.5
    assert cell.modifiers[0].value == 2
    assert_array_equal(cell.leak, [0.1, 0.2, 0.3])
    assert list(cell.replace(leak=None, modifiers=None).options) == ["neurons"]
    with pytest.raises(AttributeError):
        cell.neurons = 4


def test_repr_reads_as_it_was_typed():
    text = "Chain(Extend(ESN(5, weights=sparse(radius=1.2), leak=0.3)), Parallel(NLAT2(), Pad()))"
    layer = eval(text, vars(mere))
    assert repr(layer) == text
    assert repr(pickle.loads(pickle.dumps(layer))) == repr(copy.deepcopy(layer)) == text
    assert repr(mere.ESN(2, weights=np.eye(2))) == "ESN(2, weights=<2 x 2 array>)"


@pytest.mark.parametrize(
    ("text", "error", "message"),
    [
        ("ESN(10, radius=0.5)", TypeError, "use weights=sparse"),
        ("Spiking(10, sr=0.5)", TypeError, "use weights=sparse"),
        ("ESN(10, input_scaling=0.5)", TypeError, "use input_weights=uniform"),
        ("ESN(10, lr=0.5)", TypeError, "use leak"),
        ("ESN(units=10)", TypeError, "use neurons"),
        ("Ridge(ridge=1)", TypeError, "use penalty"),
        ("sparse(sr=1)", TypeError, "use radius"),
        ("ESN(10, state_modifiers=[NLAT2()])", TypeError, "use modifiers"),
        ("ESN(10, init_input=uniform())", TypeError, "use input_weights"),
        ("ESN(10, leek=0.5)", TypeError, 'nearest is "leak"'),
        ("ESN(10, leek=None)", TypeError, 'nearest is "leak"'),
        ("ESN(10, 0.5)", TypeError, "only neurons"),
        ("ESN(10, neurons=10)", TypeError, "twice"),
        ("NLAT1(3)", TypeError, "no options"),
        ("ESN()", ValueError, '"neurons" is required'),
        ("ESN(-1)", ValueError, '"neurons"'),
        ("ESN(2.5)", ValueError, '"neurons"'),
        ("ESN(True)", ValueError, '"neurons"'),
        ("ESN(10**30)", ValueError, '"neurons"'),
        ("ESN(10, leak=5)", ValueError, '"leak" must be at most 1'),
        ("ESN(2, leak=[0.5, 5])", ValueError, '"leak" must be at most 1'),
        ("ESN(2, leak=[0.5, 1j])", TypeError, '"leak" must hold real numbers'),
        ("ESN(2, leak=NLAT1())", ValueError, '"leak"'),
        ("ESN(2, weights=sparse)", TypeError, "parentheses"),
        ("ESN(2, activation='cosh')", ValueError, "one of tanh"),
        ("ESN(2, activation=abs)", TypeError, '"activation" must be Literal'),
        ("ESN(2, weights=abs)", TypeError, "an array or an initialiser"),
        ("Ridge(-1)", ValueError, '"penalty" must be at least 0'),
        ("Ridge([1, 2])", ValueError, '"penalty" must be a number, not a list'),
        ("Chain(NLAT1, NLAT2)", TypeError, "parentheses"),
        ("Chain(3)", TypeError, "must hold layers"),
        ("Model()", ValueError, '"layers"'),
        ("Model(sparse())", ValueError, '"layers"'),
        ("Model(Pad(), seed=-1)", ValueError, '"seed"'),
    ],
)
def test_bad_options_are_refused_by_name(text, error, message):
    with pytest.raises(error, match=message):
        eval(text, vars(mere))


def test_modifiers_apply_along_the_last_axis():
    assert_array_equal(mere.NLAT1()([1, 2, 3, 4]), [1, 2, 9, 4])
    assert_array_equal(mere.Pad(7)([[1, 2], [3, 4]]), [[1, 2, 7], [3, 4, 7]])
    cube = np.arange(24.0).reshape(2, 3, 4)
    assert_array_equal(mere.ExtendedSquare()(cube), np.concatenate([cube, cube**2], axis=-1))


def test_an_initialiser_draws_on_its_own():
    weights = mere.sparse(radius=1.3, density=0.2)(40, seed=2)
    assert_allclose(max(abs(np.linalg.eigvals(weights))), 1.3, rtol=1e-6)
    assert_allclose(mere.spectral_radius(scipy.sparse.coo_array(weights)), 1.3, rtol=1e-6)
    leaky = max(abs(np.linalg.eigvals(0.3 * weights + 0.7 * np.eye(40))))
    assert_allclose(mere.spectral_radius(weights, leak=0.3), leaky, rtol=1e-6)
    assert mere.uniform()(3, 5).shape == (3, 5)


def test_an_initialiser_draws_a_sparse_array():
    for recipe in mere.sparse(radius=1.3), mere.uniform():
        assert_array_equal(recipe(40, seed=2, sparse=True).toarray(), recipe(40, seed=2))
    assert mere.simple_cycle()(1_000_000, sparse=True).nnz == 1_000_000
    with pytest.raises(ValueError, match="square"):
        mere.simple_cycle()(3, 4, sparse=True)


@pytest.mark.parametrize("form", ["csr_matrix", "csc_array", "coo_array", "lil_matrix"])
def test_scipy_matrices_stay_sparse(form):
    dense = mere.sparse(density=0.1)(20)
    cell = pickle.loads(pickle.dumps(mere.ESN(20, weights=getattr(scipy.sparse, form)(dense))))
    model = mere.Model(cell, inputs=1)
    assert_array_equal(model.weights(0), dense)
    assert model.weights(0, sparse=True).nnz == cell.weights.nnz == np.count_nonzero(dense)


def test_repeated_sparse_entries_add_up():
    weights = scipy.sparse.csr_array(([1, 2], [1, 1], [0, 2, 2]), shape=(2, 2))
    model = mere.Model(mere.ESN(2, weights=weights), inputs=1)
    assert_array_equal(model.weights(0), [[0, 3], [0, 0]])
    assert weights.nnz == 2
