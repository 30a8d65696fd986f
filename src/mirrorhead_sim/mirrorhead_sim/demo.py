"""The demo: gaze-following trials and a gesture lesson, scored and written up as a report."""

from pathlib import Path
from typing import Any

from mirrorhead_msgs.msg import Faces
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import Image

from mirrorhead.files.atomic import check_writable
from mirrorhead_nodes.messages.images import pixels_from_message
from mirrorhead_nodes.messages.stamps import seconds_from_stamp
from mirrorhead_sim.lesson import Lesson, gesture_lesson
from mirrorhead_sim.simulator import Simulator
from mirrorhead_sim.stage import Stage, Steps
from mirrorhead_sim.trials import Trial, gaze_trial, summarize

FILMED_TRIALS = 8
MAX_TRIALS = 1000


class Demo(Simulator):
    def __init__(self, **options: Any) -> None:
        super().__init__(self._play, **options)
        self._trials = self.parameter("trials", 8, "Looks to follow.", limits=(1, MAX_TRIALS))
        self._folder = Path(self.parameter("out", "demo", "Folder for the report."))
        check_writable(self._folder / "report.html")
        film = self.stage.film
        self.create_subscription(Faces, "faces", film.add_faces, qos_profile_sensor_data)
        self.create_subscription(
            Image, "pose_likelihood", self._film_surface, qos_profile_sensor_data
        )
        _say("Starting Gazebo")

    def _film_surface(self, image: Image) -> None:
        self.stage.film.add(
            "surface", seconds_from_stamp(image.header.stamp), pixels_from_message(image)
        )

    def _start_filming(self) -> None:
        film = self.stage.film
        film.rolling = True
        self.link.on_image("overview", lambda time_s, rgb: film.add("overview", time_s, rgb))

    def _stop_filming(self) -> None:
        self.stage.film.rolling = False
        self.link.stop_images("overview")

    def _play(self, stage: Stage) -> Steps[None]:
        _say("The robot looks for the instructor")
        yield from stage.mutual_gaze(0.2, timeout_s=60)
        self._start_filming()
        trials = []
        for number in range(1, self._trials + 1):
            trials.append((yield from gaze_trial(stage)))
            _say(f"Trial {number} of {self._trials}: {_describe(trials[-1])}")
            if number == min(FILMED_TRIALS, self._trials):
                self._stop_filming()
        lesson = yield from gesture_lesson(stage, _say, self._start_filming)
        self._write_report(trials, lesson)

    def _write_report(self, trials: list[Trial], lesson: Lesson) -> None:
        # Matplotlib takes a second to import, which the start need not wait for.
        from mirrorhead_sim.report.page import headline, write_report

        summary = summarize(trials) | self.load()
        self.stop_gazebo()
        write_report(self._folder, self.stage, self.head, self.seed, trials, lesson, summary)
        _say(
            "".join(f"\n  {label:<22}{value}" for label, value in headline(trials, lesson, summary))
        )
        _say(f"\nReport: {self._folder / 'report.html'}")


def _describe(trial: Trial) -> str:
    eyes = " with closed eyes" if trial.eyes_closed else ""
    answer = f"chose {trial.dwells[0]}" if trial.dwells else "did not follow"
    verdict = "right" if trial.right else "WRONG"
    return f"the instructor turned to {trial.target}{eyes}, the robot {answer} ({verdict})"


def _say(text: str) -> None:
    print(text, flush=True)
