import json

import numpy as np
import pytest

from mirrorhead.errors import FileError, MirrorheadError
from mirrorhead.goals.recognition import Recognizer
from mirrorhead.goals.repertoire import Repertoire
from mirrorhead.goals.track import Track

GOALS = ["circle", "eight", "wave"]


@pytest.mark.parametrize(
    "manner",
    [
        {},
        {"seconds": 3.2},
        {"seconds": 0.9},
        {"size": 0.5},
        {"size": 2},
        {"rate": 500},
        {"rate": 12},
        {"start": 0.2},
    ],
    ids=str,
)
def test_other_speeds_sizes_rates_and_phases_are_recognised_halfway(shapes, draw, manner):
    tracks = [draw(goal, seed=20, **manner) for goal in GOALS]
    assert shapes.predict(tracks) == GOALS
    assert shapes.predict([track.first(len(track) * 6 // 10) for track in tracks]) == GOALS


def test_the_order_of_teaching_favours_no_goal(shapes, lessons, draw):
    backwards = Repertoire().fit(lessons[0][::-1], lessons[1][::-1])
    for model in (shapes, backwards):
        assert Recognizer(model.expectations).read(draw("zigzag")).score < -5


def test_uneven_stamps_and_lost_frames(shapes, draw):
    rng = np.random.default_rng(0)
    for goal in GOALS:
        whole = draw(goal, rate=300, seed=21)
        kept = np.sort(rng.choice(len(whole), 35, replace=False))
        states = whole.states[kept]
        states[::7] = np.nan
        assert shapes.predict([Track(whole.times_s[kept] + 1.7e9, states)]) == [goal]


def test_units_offsets_and_idle_features_change_nothing(shapes, lessons, draw):
    def converted(track):
        x, y = track.states.T
        return Track(1000 * track.times_s, np.column_stack([1e-4 * x, 5e6 + 300 * y, 0 * x + 7]))

    other = Repertoire().fit([converted(track) for track in lessons[0]], lessons[1])
    tracks = [draw(goal, seed=22).first(25) for goal in GOALS]
    posterior = other.predict_proba([converted(track) for track in tracks])
    assert posterior == pytest.approx(shapes.predict_proba(tracks), abs=0.05)
    assert other.generate("wave").states[:, 2] == pytest.approx(7)


def test_many_features(lessons, draw):
    mixing = np.random.default_rng(0).normal(size=(2, 40))
    model = Repertoire().fit([Track(t.times_s, t.states @ mixing) for t in lessons[0]], lessons[1])
    tracks = [draw(goal, seed=23) for goal in GOALS]
    assert model.predict([Track(t.times_s, t.states @ mixing) for t in tracks]) == GOALS


def test_places_are_recognised_from_starts_that_were_not_shown():
    rng = np.random.default_rng(1)
    places = {"door": (0, 10), "desk": (10, 10), "lift": (5, -5)}

    def walk(place):
        return Track.evenly(
            np.linspace(rng.uniform(-5, 15, 2), rng.normal(places[place], 0.2), 25), 8
        )

    model = Repertoire().fit([walk(p) for p in [*places] * 3], [*places] * 3)
    assert model.calibration.end_point_weight > 0.7
    answers = model.predict([walk(place).first(15) for place in [*places] * 10])
    assert np.mean(np.array(answers) == [*places] * 10) >= 0.9


def test_what_was_never_taught_is_unknown(shapes, draw):
    recognizer = Recognizer(shapes.expectations)
    backwards = Track.evenly(draw("wave").states[::-1], 1.5)
    assert all(recognizer.read(track).unknown > 0.9 for track in (draw("zigzag"), backwards))
    assert recognizer.read(draw("hook")).unknown > 0.5  # Most of it is an arc, like the circle.
    assert all(recognizer.read(draw(name, seed=24)).unknown < 0.1 for name in GOALS)


def test_sample_by_sample_equals_the_whole_and_ends_at_the_goals_pb(shapes):
    track, recognizer = shapes.generate("eight"), Recognizer(shapes.expectations)
    beliefs = list(map(recognizer.update, track.times_s, track.states))
    assert recognizer.update(0.0, [9, 9]) is recognizer.update(99.0, [np.nan, 0]) is beliefs[-1]
    assert all(b.probabilities.sum() + b.unknown == pytest.approx(1) for b in beliefs)
    assert beliefs[-1].given_known == pytest.approx(shapes.predict_proba([track])[0])
    assert beliefs[-1].pb == pytest.approx(shapes.pb("eight"), abs=0.01)


def test_the_pb_vector_follows_a_variation(shapes):
    number, way = shapes.usual_way("circle")
    varied = Track.evenly(shapes.networks[number].generate(way, way.u + 0.04), way.duration_s)
    moved = Recognizer(shapes.expectations).read(varied).pb - shapes.pb("circle")
    assert moved.sum() > 1e-3


def test_generation_is_the_movement_shown(shapes, lessons):
    made = shapes.generate("circle", step_s=0.01)
    shown = np.mean([t.at(np.linspace(0, t.duration_s, len(made))) for t in lessons[0][:3]], 0)
    assert made.duration_s == pytest.approx(1.5) and np.abs(made.states - shown).max() < 0.2


def test_adding_and_forgetting_spoil_nothing(shapes, draw):
    grown = shapes
    for name in ("zigzag", "hook"):
        grown = grown.teach(name, [draw(name, seed=seed) for seed in range(3)])
    assert grown.predict([draw(goal, seed=25) for goal in grown.goals]) == grown.goals
    assert grown.generate("wave").states == pytest.approx(shapes.generate("wave").states, abs=0.15)
    smaller = grown.forget("circle")
    assert smaller.goals == ["eight", "wave", "zigzag", "hook"]
    assert np.array_equal(smaller.generate("wave").states, grown.generate("wave").states)


def test_one_demonstration_of_one_goal_is_enough(draw):
    model = Repertoire().teach("circle", [draw("circle")])
    recognizer = Recognizer(model.expectations)
    assert (
        recognizer.read(draw("circle", seed=1)).unknown
        < 0.5
        < recognizer.read(draw("hook")).unknown
    )


def test_a_file_gives_back_the_same_and_a_damaged_one_is_refused(shapes, lessons, tmp_path):
    shapes.save(path := tmp_path / "model")
    assert np.array_equal(
        Repertoire.load(path).predict_proba(lessons[0]), shapes.predict_proba(lessons[0])
    )
    for damage in (
        lambda f: f["networks"][0]["weights"].pop(),
        lambda f: f["metric"]["centre"].pop(),
        lambda f: f["taught"].pop("wave"),
        lambda f: f["networks"][0]["ways"][0].update(u=[0, {}]),
    ):
        fields = json.loads(path.read_text())
        damage(fields)
        (other := tmp_path / "damaged").write_text(json.dumps(fields))
        with pytest.raises(FileError, match="damaged"):
            Repertoire.load(other)


def test_bad_input_is_refused(shapes):
    still, wide = Track([0, 1, 2], np.ones((3, 2))), Track([0, 1, 2], np.eye(3))
    for attempt, cause in (
        (lambda: Repertoire().teach("a", [still]), "nothing moves"),
        (lambda: shapes.teach("a", [wide]), "3 features"),
        (lambda: shapes.predict([wide]), "2 features"),
        (lambda: shapes.generate("a"), "circle, eight, wave"),
        (lambda: Repertoire().predict([still]), "no goal has been taught"),
        (lambda: Track([0, 0], [1, 2]), "must rise"),
    ):
        with pytest.raises(MirrorheadError, match=cause):
            attempt()
