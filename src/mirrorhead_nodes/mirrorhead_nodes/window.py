"""The node that shows a running graph in one window, and passes on its keys."""

from pathlib import Path
from typing import Any

import cv2

from mirrorhead.errors import MirrorheadError
from mirrorhead.heads.description import HeadDescription
from mirrorhead_nodes.display.feed import Feed
from mirrorhead_nodes.display.keys import Keys
from mirrorhead_nodes.display.picture import HEIGHT, WIDTH, picture
from mirrorhead_nodes.node import OK, MirrorheadNode, Status

CONTROL_OR_ALT = 0x4 | 0x8


class Window(MirrorheadNode):
    """Tk's events are handled from a timer, so the window needs no thread. Closing finishes it."""

    def __init__(self, **options: Any) -> None:
        super().__init__("window", **options)
        head = self.parameter("head", "", "The head's file; empty to ask the graph for it.")
        self._mirrored = self.parameter("mirrored", False, "Show the camera as a mirror would.")
        rate_hz = self.parameter("rate_hz", 15.0, "Pictures a second.", limits=(1, 60))
        transport = self.parameter(
            "image_transport", "raw", "How images arrive.", choices=("raw", "compressed")
        )
        described = HeadDescription.load(Path(head)) if head else None
        self._open()
        self.feed = Feed(self, described, compressed=transport == "compressed")
        self.keys = Keys(self, self.feed)
        self._pictures = 0
        self.create_timer(1 / rate_hz, self._refresh, clock=self.steady_clock)

    def destroy_node(self) -> None:
        self.keys.destroy()
        self._root.destroy()
        super().destroy_node()

    def status(self) -> Status:
        return Status(OK, "showing", {"pictures": self._pictures})

    def _open(self) -> None:
        try:
            import tkinter
        except ImportError as error:
            raise MirrorheadError("the window needs Tk: apt install python3-tk") from error
        try:
            self._root = root = tkinter.Tk(className="Mirrorhead")
        except tkinter.TclError as error:
            raise MirrorheadError(f"the window needs a screen: {error}") from error
        root.title(f"Mirrorhead {self.get_namespace().strip('/')}".strip())
        zoom = max(root.winfo_screenheight() // 1000, 1)
        root.geometry(f"{zoom * WIDTH}x{zoom * HEIGHT}")
        root.minsize(WIDTH // 3, HEIGHT // 3)
        self._photo = tkinter.PhotoImage(master=root)
        label = tkinter.Label(root, image=self._photo, borderwidth=0, background="#181a1e")
        label.pack(fill="both", expand=True)
        root.bind("<Key>", self._on_key)
        root.protocol("WM_DELETE_WINDOW", lambda: setattr(self.keys, "wants_to_quit", True))

    def _on_key(self, event: Any) -> None:
        if not event.state & CONTROL_OR_ALT:
            self.keys.press(event.keysym, event.char)

    def _refresh(self) -> None:
        self.feed.find_head()
        if self._root.winfo_viewable():
            self._show()
        self._root.update()
        self.finished = self.keys.wants_to_quit

    def _show(self) -> None:
        pixels = picture(self.feed, self.keys, mirrored=self._mirrored)
        zoom = min(self._root.winfo_width() / WIDTH, self._root.winfo_height() / HEIGHT)
        if zoom != 1:
            pixels = cv2.resize(pixels, (max(int(zoom * WIDTH), 1), max(int(zoom * HEIGHT), 1)))
        height, width = pixels.shape[:2]
        data = cv2.imencode(".ppm", pixels)[1].tobytes()
        self._photo.configure(data=data, format="ppm", width=width, height=height)
        self._pictures += 1
