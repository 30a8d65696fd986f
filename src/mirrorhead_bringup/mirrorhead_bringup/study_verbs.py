"""`mirrorhead study` and `mirrorhead replay`. ROS is imported only by the verbs that need it."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mirrorhead_bringup import graph
from mirrorhead_nodes.verbs._graph import succeeded, with_host
from mirrorhead_nodes.verbs.record import images_option, run_to_its_end

if TYPE_CHECKING:
    from mirrorhead_nodes.hosting import Host

OPERATIONS = {
    "status": "Show which trial is running.",
    "pause": "Hold the study; the trial under way is run again later.",
    "resume": "Go on after a pause.",
    "next": "End the trial under way, or begin the next one now.",
    "stop": "End the study, and keep what was recorded.",
    "look": "Override the policy: look at a target, or back at the person with `robot`.",
    "note": "Write a remark into the recording.",
}
OPERANDS = {"look": "TARGET", "note": "TEXT"}

file_argument = click.argument("file", type=Path)
participant_option = click.option("--participant", required=True, help="A code, such as P01.")


def run_options(verb: Callable[..., None]) -> Callable[..., None]:
    out = click.option("--out", type=Path, help="A new folder.  [default: recordings/PARTICIPANT]")
    yoke_to = click.option("--yoke-to", type=Path, help="The recording that yoked trials repeat.")
    return file_argument(participant_option(out(yoke_to(images_option(verb)))))


@click.group()
def study() -> None:
    """Run a joint-attention study, and operate it from a second terminal."""


@study.command()
@file_argument
@participant_option
@click.option("--scene", type=Path, help="Also check the study against this scene.")
def plan(file: Path, participant: str, scene: Path | None) -> None:
    """Check a study file, and list a participant's trials in their order."""
    from mirrorhead.attention.scene import Scene
    from mirrorhead.study.design import Study

    design = Study.load(file)
    if scene:
        design.check_scene(Scene.load(scene).targets)
    width = max(map(len, design.conditions))
    for trial in design.trials_for(participant):
        click.echo(f"{trial.number:4}  {trial.condition:{width}}  {trial.target}".rstrip())


@study.command()
@run_options
@click.option(
    "--face",
    type=click.IntRange(0, 2**32 - 1),
    default=0,
    help="The participant's face, if several show.",
)
@with_host
def run(host: "Host", file: Path, face: int, **options: Any) -> None:
    """Take over the running stack for one participant, and record the run."""
    from mirrorhead_nodes.study.runner import StudyRunner

    run_to_its_end(
        host, host.add(StudyRunner, {"study": str(file), "face": face, **_parameters(**options)})
    )


@study.command()
@run_options
@click.option("--scene", type=Path, default=graph.DEFAULT_SCENE, help="Targets and instructor.")
@click.option(
    "--head", type=Path, default=graph.GAZEBO_HEAD, help="A head with the gazebo back end."
)
def simulate(file: Path, scene: Path, head: Path, **options: Any) -> None:
    """Run the study in Gazebo, with the simulated instructor as the participant."""
    from mirrorhead.study.design import Study
    from mirrorhead_bringup.studies import simulate_study

    parameters = _parameters(**options)
    seed = int(Study.load(file).chance(parameters["participant"], "habits").random() * 2**32)
    click.echo(f"Simulating {parameters['participant']} in Gazebo, in real time")
    simulate_study(file, parameters, scene=scene, head=head, seed=seed)
    click.echo(f"Wrote {parameters['out']}")


@click.command()
@click.argument("recording", type=Path)
@click.argument("out", type=Path)
@click.option("--from-images", is_flag=True, help="Find the faces anew in the recorded images.")
@click.option("--real-time", is_flag=True, help="Play at the recorded speed, not at the highest.")
def replay(recording: Path, out: Path, from_images: bool, real_time: bool) -> None:
    """Pass RECORDING through the stack again, into the new recording OUT. No head moves."""
    from mirrorhead_bringup.studies import replaying

    with replaying(recording, out, from_images=from_images, real_time=real_time) as hosted:
        run_to_its_end(*hosted)


def _parameters(
    participant: str, out: Path | None, yoke_to: Path | None, images: bool
) -> dict[str, Any]:
    from mirrorhead.files.stored import checked_name

    folder = out or Path("recordings", checked_name(participant))
    return {
        "participant": participant,
        "out": str(folder),
        "yoke_to": str(yoke_to or ""),
        "images": images,
    }


def _operation(name: str) -> click.Command:
    @with_host
    def operate(host: "Host", argument: str = "") -> None:
        from mirrorhead_msgs.srv import OperateStudy

        request = OperateStudy.Request(command=name, argument=argument)
        click.echo(succeeded(host.call(OperateStudy, "study/operate", request)).message)

    if name in OPERANDS:
        click.argument("argument", metavar=OPERANDS[name])(operate)
    return click.command(name, help=OPERATIONS[name])(operate)


for _name in OPERATIONS:
    study.add_command(_operation(_name))
