"""Two contenders of time_to_accuracy.py, in JAX: evosax's OpenAI-ES, and brood's own method.

Each is a function of (training inputs, labels, seed) that yields its model, a flat genome in
brood's order, after every few generations. The first yield follows the compilation.
"""

from collections.abc import Iterator
from functools import partial

import jax
import jax.numpy as jnp
import optax
from driver import CORES, Array

HIDDEN, CLASSES = 32, 10


def layers_of(genome: Array) -> tuple[Array, Array]:
    """Each neuron's bias is its last weight."""
    last = CLASSES * (HIDDEN + 1)
    return genome[:-last].reshape(HIDDEN, -1), genome[-last:].reshape(CLASSES, -1)


def logits_of(genome: Array, features: Array) -> Array:
    """`features` is (input, row), and its last input is 1."""
    first, last = layers_of(genome)
    return last[:, :-1] @ jax.nn.relu(first @ features) + last[:, -1:]


def cross_entropy(logits: Array, one_hot: Array) -> Array:
    """The first axis is the class, and the last the row."""
    return (jax.nn.logsumexp(logits, axis=0) - (logits * one_hot).sum(0)).mean(-1)


def first_genome(key: Array, inputs: int) -> Array:
    shapes = ((HIDDEN, inputs), (CLASSES, HIDDEN + 1))
    parts = [
        jax.random.uniform(own, (rows * columns,), minval=-1) * (6 / (rows + columns)) ** 0.5
        for own, (rows, columns) in zip(jax.random.split(key), shapes, strict=True)
    ]
    return jnp.concatenate(parts)


def draw_batch(key: Array, rows: Array, labels: Array, size: int) -> tuple[Array, Array]:
    chosen = jax.random.randint(key, (size,), 0, len(rows))
    return rows[chosen].T, jax.nn.one_hot(labels[chosen], CLASSES, axis=0)


def open_es(
    rows: Array,
    labels: Array,
    seed: int,
    population: int = 64,
    batch: int = 1024,
    sigma: float = 0.004,
    rate: float = 0.004,
    slowing: float = 0.002,
) -> Iterator[Array]:
    """The settings were tuned for the time to 84%. The model is a running mean, as brood's is."""
    from evosax.algorithms import Open_ES

    key = jax.random.key(seed)
    start = first_genome(key, rows.shape[1])
    adam = optax.adam(lambda step: rate / (1 + slowing * step))
    strategy = Open_ES(population, start, optimizer=adam, std_schedule=lambda _: sigma)
    params = strategy.default_params

    def generation(data: tuple, carried: tuple, key: Array) -> tuple[tuple, None]:
        state, model = carried
        breeding, drawing = jax.random.split(key)
        features, one_hot = draw_batch(drawing, data[0], data[1], batch)
        children, state = strategy.ask(breeding, state, params)
        # All children's first layers in one product.
        first, last = jax.vmap(layers_of)(children)
        hidden = (first.reshape(-1, len(features)) @ features).reshape(population, HIDDEN, -1)
        logits = last[..., :-1] @ jax.nn.relu(hidden) + last[..., -1:]
        losses = jax.vmap(cross_entropy, (0, None))(logits, one_hot)
        state = strategy.tell(breeding, children, losses, state, params)[0]
        newest = jnp.minimum(1, 1 / (0.15 * state.generation_counter))
        return (state, model + newest * (state.mean - model)), None

    @jax.jit
    def advance(data: tuple, carried: tuple, key: Array) -> tuple[tuple, Array]:
        keys = jax.random.split(key, 21)
        return jax.lax.scan(partial(generation, data), carried, keys[1:])[0], keys[0]

    data = jnp.asarray(rows), jnp.asarray(labels)
    carried = strategy.init(key, start, params), start
    advance(data, carried, key)[1].block_until_ready()
    while True:
        yield carried[1].block_until_ready()
        carried, key = advance(data, carried, key)


def low_rank(
    rows: Array, labels: Array, seed: int, trainer: dict, chunk: int = 4
) -> Iterator[Array]:
    """The GA of brood's `trainer` settings. Each core scores its families, `chunk` at a time."""
    population, noise = trainer["population"], trainer["mutation"]
    family = noise["family"]
    families = population // family // CORES
    inputs = rows.shape[1]
    start = first_genome(jax.random.key(seed), inputs)

    def family_losses(sums: Array, last: Array, one_hot: Array, factors: tuple) -> Array:
        along, b, a_out, b_out = factors
        hidden = jax.nn.relu(sums[:, None] + b.T[:, :, None] * along).reshape(HIDDEN, -1)
        weights = jnp.concatenate([last, a_out[None]])
        outputs = (weights[:, :-1] @ hidden + weights[:, -1:]).reshape(CLASSES + 1, family, -1)
        return cross_entropy(outputs[:-1] + b_out.T[:, :, None] * outputs[-1], one_hot[:, None])

    def generation(data: tuple, carried: tuple, key: Array) -> tuple[tuple, None]:
        centre, model, number = carried
        first, last = layers_of(centre)
        features, one_hot = draw_batch(key, data[0], data[1], trainer["batch"])
        core = jax.lax.axis_index("core")
        width = inputs + HIDDEN + 1 + family * (HIDDEN + CLASSES)
        bits = jax.random.bits(jax.random.fold_in(key, core), (families, width // 32 + 1, 1))
        signs = (bits >> jnp.arange(32, dtype=jnp.uint32) & 1).reshape(families, -1) * 2.0 - 1
        a, a_out, b, b_out, _ = jnp.split(
            signs, [inputs, inputs + HIDDEN + 1, width - family * CLASSES, width], axis=1
        )
        squares = (first**2).sum(0)
        shares = (squares / squares.mean() + 0.04) ** (noise["focus"] / 2)
        a = a * noise["sigma"] * shares / jnp.linalg.norm(shares)
        a_out = a_out * noise["sigma"] * noise["output"] / (HIDDEN + 1) ** 0.5
        b, b_out = b.reshape(families, family, -1), b_out.reshape(families, family, -1)
        score = partial(family_losses, first @ features, last, one_hot)
        losses = jax.lax.map(score, (a @ features, b, a_out, b_out), batch_size=chunk)

        ranks = jax.lax.all_gather(losses, "core").ravel().argsort().argsort()
        step = trainer["step"] / jnp.sqrt(1 + trainer["step_decay"] * number)
        weights = step * (1 - 2 * ranks / (population - 1)) / population
        weights = weights.reshape(CORES, families, family, 1)[core]
        moves = [((weights * n).sum(1).T @ i).ravel() for n, i in ((b, a), (b_out, a_out))]
        move = jax.lax.psum(jnp.concatenate(moves), "core")
        centre += move
        growth = (move @ move) / (2 * jnp.maximum(start @ start / 4, centre @ centre))
        centre *= 1 - jnp.minimum(trainer["weight_decay"], 0.5 + number / 1000) * growth
        newest = jnp.minimum(1, 1 / (trainer["average"] * number))
        return (centre, model + newest * (centre - model), number + 1), None

    @partial(jax.pmap, axis_name="core")
    def advance(data: tuple, carried: tuple) -> tuple:
        keys = jax.random.split(jax.random.fold_in(jax.random.key(seed), carried[2]), 50)
        return jax.lax.scan(partial(generation, data), carried, keys)[0]

    on_each_core = jax.pmap(lambda _, values: values, in_axes=(0, None))
    data, carried = on_each_core(jnp.arange(CORES), ((rows, labels), (start, start, 1)))
    jax.block_until_ready(advance(data, carried))
    while True:
        yield jax.device_get(carried[1])[0]
        carried = advance(data, carried)
