from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from whywin.models.markov.chains import Chains, first_steps
from whywin.models.markov.inference import forward, smooth
from whywin.models.markov.paths import sample_paths, viterbi


def random_chains(seed, k, lengths, varying):
    rng, steps = np.random.default_rng(seed), sum(lengths)
    start = rng.dirichlet(np.ones(k), len(lengths) if varying else None)
    transition = rng.dirichlet(np.ones(k), (steps, k) if varying else k)
    return Chains(start, transition, rng.random((steps, k)), np.array(lengths))


def enumerate_paths(chains):
    """Every path through all the sequences, and its joint probability with the evidence."""
    steps, k = chains.evidence.shape
    paths = np.array(list(product(range(k), repeat=steps)))
    starts = dict(
        zip(first_steps(chains.lengths), np.broadcast_to(chains.start, (len(chains.lengths), k)), strict=True)
    )
    transition = np.broadcast_to(chains.transition, (steps, k, k))
    joint = np.ones(len(paths))
    for t in range(steps):
        joint *= starts[t][paths[:, t]] if t in starts else transition[t, paths[:, t - 1], paths[:, t]]
        joint *= chains.evidence[t, paths[:, t]]
    return paths, joint


@settings(deadline=None, max_examples=40, derandomize=True)
@given(
    st.integers(0, 999), st.integers(1, 3), st.lists(st.integers(1, 4), min_size=1, max_size=2), st.booleans()
)
def test_inference_equals_enumeration(seed, k, lengths, varying):
    chains = random_chains(seed, k, lengths, varying)
    paths, joint = enumerate_paths(chains)
    visits = np.eye(k)[paths]
    moves = np.einsum("p,pta,ptb->tab", joint / joint.sum(), np.roll(visits, 1, axis=1), visits)
    moves[first_steps(chains.lengths)] = 0
    smoothed = smooth(chains)
    assert smoothed.log_likelihood == pytest.approx(np.log(joint.sum()))
    assert np.allclose(smoothed.states, np.tensordot(joint / joint.sum(), visits, 1))
    assert np.allclose(smoothed.gradient * chains.transition, moves if varying else moves.sum(axis=0))
    assert viterbi(chains).tolist() == paths[joint.argmax()].tolist()


def test_filtering_is_smoothing_without_the_later_evidence():
    chains = random_chains(1, 3, [6], varying=True)
    blinded = chains._replace(evidence=np.vstack([chains.evidence[:3], np.ones((3, 3))]))
    filtered, smoothed = forward(chains), smooth(blinded)
    assert np.allclose([filtered.states[2], filtered.predicted[3]], smoothed.states[2:4])


def test_sampled_paths_follow_the_joint_posterior():
    chains = random_chains(2, 2, [3, 1], varying=True)
    _, joint = enumerate_paths(chains)
    codes = sample_paths(chains, 100_000, np.random.default_rng(0)) @ [8, 4, 2, 1]
    assert np.allclose(np.bincount(codes, minlength=16) / len(codes), joint / joint.sum(), atol=0.005)


def test_a_weight_counts_as_copies():
    once = random_chains(3, 4, [5], varying=False)
    twice = smooth(once._replace(evidence=np.tile(once.evidence, (2, 1)), lengths=np.array([5, 5])))
    weighted = smooth(once, np.array([2.0]))
    assert weighted.log_likelihood == pytest.approx(twice.log_likelihood)
    assert np.allclose(weighted.gradient, twice.gradient)
    assert np.allclose(weighted.states, 2 * twice.states[:5])


def test_long_and_impossible_sequences_keep_finite_posteriors():
    stuck = Chains(np.array([1.0, 0.0]), np.eye(2), np.tile([0.1, 0.9], (5000, 1)), np.array([5000]))
    assert smooth(stuck).log_likelihood == pytest.approx(5000 * np.log(0.1))
    stuck.evidence[7] = [0, 1]
    assert smooth(stuck).log_likelihood == -np.inf
    assert np.allclose(smooth(stuck).states, [1, 0])


def test_steps_may_share_transitions_and_results_may_reuse_their_room():
    chains, choice = random_chains(0, 3, [4, 2], True), np.array([0, 1, 0, 1, 1, 0])
    few = chains._replace(transition=chains.transition[:2], choice=choice)
    each, room = chains._replace(transition=chains.transition[choice]), forward(chains)
    ours, truth = smooth(few, room=room), smooth(each)
    assert np.allclose(ours.states, truth.states)
    assert np.allclose(ours.gradient, [truth.gradient[choice == which].sum(axis=0) for which in (0, 1)])
    assert viterbi(few).tolist() == viterbi(each).tolist()
