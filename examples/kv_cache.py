"""Exports kv_cache.mlir: a ring buffer whose write of 6 tokens laps its 4 slots."""

import jax
import jax.numpy as jnp


def write(cache, tokens):
    slots = jnp.arange(len(tokens)) % len(cache)
    return cache.at[slots].set(tokens, unique_indices=True)


if __name__ == "__main__":
    jax.config.update("jax_hlo_source_file_canonicalization_regex", ".*/")
    exported = jax.jit(write).lower(jnp.zeros((4, 8)), jnp.zeros((6, 8)))
    print(exported.as_text(debug_info=True), end="")
