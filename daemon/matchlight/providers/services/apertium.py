"""The local Apertium service, and the text handling that it shares with APy.

The `apertium` script buffers its output, so the programs of a mode are run directly, as a persistent pipeline.
"""

import itertools
import os
import re
import shlex
import shutil
import subprocess
import threading
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, TYPE_CHECKING, cast

from matchlight.providers.services.base import (
    Option,
    RefusedError,
    Service,
    ServiceError,
    normalize_locale,
    replace_control_characters,
)
from matchlight.text.languages import LanguagePair, get_three_letter_codes

if TYPE_CHECKING:
    from matchlight.providers.draft_context import DraftContext

# Without a full stop Apertium drops a fragment's last word. Without the space, "No" joins the next fragment as "No."
TERMINATOR = " ."
_MASK_WORD = re.compile("qzx[a-j]+xzq", re.IGNORECASE)
_NO_WINDOW = getattr(subprocess, "CREATE_NO_WINDOW", 0)
TIMEOUT_SECONDS = 15.0  # per batch, which normally takes about 0.1 s
# If one of these is unescaped, the transfer stage can loop forever and exhaust memory.
_RESERVED = re.compile(r"[][\\/@<>^${}]")
_ESCAPED = re.compile(r"\\(.)")


def postprocess_fragment(fragment: str, translation: str) -> str:
    """Remove `TERMINATOR`, and the capitals that Apertium adds because it treats a fragment as a sentence."""
    translation = _strip_terminator(translation)
    return translation.lower() if fragment.islower() else translation


def translate_with_masking(text: str, translate: Callable[[Sequence[str]], list[str]]) -> str:
    """Translate `text` with its placeholders and paths masked as unknown words, so that Apertium leaves them intact."""
    from matchlight.text.tokens import PLACEHOLDER, tokenize

    segment, atoms_by_mask, masked = tokenize(text), {}, text
    for index in reversed(range(len(segment))):
        if segment.kinds[index] == PLACEHOLDER:
            mask = "qzx" + "".join("abcdefghij"[int(digit)] for digit in str(index)) + "xzq"
            start, end = segment.spans[index]
            atoms_by_mask[mask], masked = segment.get_token(index), masked[:start] + mask + masked[end:]
    translation = _strip_terminator(translate([masked])[0])
    if text[:1].islower():
        translation = translation[:1].lower() + translation[1:]
    return _MASK_WORD.sub(lambda match: atoms_by_mask.get(match[0].lower(), match[0]), translation)


def _strip_terminator(translation: str) -> str:
    return " ".join(translation.split()).removesuffix(".").strip()


def choose_mode(installed: Collection[str], languages: LanguagePair) -> str:
    """Return the `installed` mode, such as `spa-eng_US` or `es-ca`, that best fits `languages`."""
    for source in _list_mode_codes(languages.source):
        for target in _list_mode_codes(languages.target):
            if f"{source}-{target}" in installed:
                return f"{source}-{target}"
    raise RefusedError(f"has no language pair from {languages.source} to {languages.target} installed.")


def _list_mode_codes(locale: str) -> list[str]:
    """Return the codes by which a mode may name `locale`, in order of preference."""
    language, _, region = normalize_locale(locale).partition("-")
    return [name for code in (*get_three_letter_codes(language), language) for name in (f"{code}_{region}", code)]


class SubprocessPipeline:
    """A persistent chain of processes that outputs one NUL-terminated record for each input record.

    Each stage is a direct child, without a shell, so each can be killed and reaped. If this process dies, the stages
    read end-of-file and exit.
    """

    def __init__(self, commands: Sequence[Sequence[str]]) -> None:
        self._processes: list[subprocess.Popen[bytes]] = []
        try:
            for command in commands:
                self._spawn_stage(command)
        except OSError:
            self.stop()
            raise

    @property
    def is_running(self) -> bool:
        return all(process.poll() is None for process in self._processes)

    def process_records(self, records: Sequence[bytes], timeout: float) -> list[bytes]:
        """Return the outputs for `records`. There are fewer if a stage exits or `timeout` seconds pass."""
        watchdog = threading.Timer(timeout, self.stop)
        # Writing from this thread would deadlock once the pipes were full.
        writer = threading.Thread(target=self._write, args=[b"".join(record + b"\0" for record in records)])
        for thread in (watchdog, writer):
            thread.daemon = True
            thread.start()
        output, received = cast(IO[bytes], self._processes[-1].stdout), b""
        with suppress(OSError, ValueError):  # `stop` has closed the pipe
            while received.count(0) < len(records) and (chunk := output.read(1 << 16)):
                received += chunk
        watchdog.cancel()
        return received.split(b"\0")[:-1]

    def stop(self) -> None:
        for process in self._processes:
            process.kill()
        for process in self._processes:
            process.wait()
            for pipe in filter(None, (process.stdin, process.stdout)):
                pipe.close()

    def _spawn_stage(self, command: Sequence[str]) -> None:
        upstream = self._processes[-1].stdout if self._processes else None
        self._processes.append(
            subprocess.Popen(
                command,
                stdin=upstream or subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,  # warnings would quote the user's text
                bufsize=0,
                creationflags=_NO_WINDOW,
            )
        )
        if upstream:
            upstream.close()

    def _write(self, data: bytes) -> None:
        pipe = cast(IO[bytes], self._processes[0].stdin)
        with suppress(OSError, ValueError):
            while data:
                data = data[pipe.write(data) :]


class Apertium(Service):
    name = "apertium"
    title = "Apertium on this computer"
    options = (
        Option("enabled", "switch", "false", "Use it", "Needs Apertium. No text leaves this computer."),
        Option("folder", "text", "", "Data folder", "The folder that holds `modes`. Empty: the usual one."),
    )
    batch_size = 1000

    def __init__(self, settings: Mapping[str, str], languages: LanguagePair) -> None:
        super().__init__(settings, languages)
        self._pipeline: SubprocessPipeline | None = None
        self._pipeline_lock = threading.Lock()
        self._closed = False

    def translate(self, fragments: Sequence[str]) -> list[str]:
        return list(map(postprocess_fragment, fragments, self._translate_texts(fragments)))

    def translate_segment(self, text: str, context: "DraftContext") -> str:
        return translate_with_masking(text, self._translate_texts)

    def get_remote_host(self) -> None:
        return None

    def _translate_texts(self, fragments: Sequence[str]) -> list[str]:
        pipeline = self._ensure_pipeline()
        # Bracketed text passes through unchanged, so a marker proves that an output belongs to its fragment.
        markers = [f"[{number}]" for number in range(len(fragments))]
        escaped = [_RESERVED.sub(r"\\\g<0>", replace_control_characters(fragment)) for fragment in fragments]
        records = [f"{text}{TERMINATOR}{marker}".encode() for text, marker in zip(escaped, markers, strict=True)]
        outputs = [output.decode(errors="replace") for output in pipeline.process_records(records, TIMEOUT_SECONDS)]
        if len(outputs) != len(markers) or not all(map(str.__contains__, outputs, markers)):
            pipeline.stop()
            raise ServiceError("stopped answering. It will be started again.")
        return [
            _ESCAPED.sub(r"\1", output.replace(marker, "")) for output, marker in zip(outputs, markers, strict=True)
        ]

    def close(self) -> None:
        with self._pipeline_lock:
            self._closed = True
            if self._pipeline:
                self._pipeline.stop()

    def _ensure_pipeline(self) -> SubprocessPipeline:
        """Return the running pipeline, and start or restart it if necessary."""
        with self._pipeline_lock:
            if self._closed:
                raise RefusedError("has been closed.")
            if self._pipeline and self._pipeline.is_running:
                return self._pipeline
            if self._pipeline:
                self._pipeline.stop()
            try:
                self._pipeline = SubprocessPipeline(self._build_commands())
            except (OSError, ValueError, subprocess.SubprocessError) as error:
                raise RefusedError(f"cannot be started: {error}.") from error
            return self._pipeline

    def _build_commands(self) -> list[list[str]]:
        """Return the command line of each stage of the mode for `languages`."""
        program = shutil.which("apertium-wblank-mode")
        if not program:
            raise RefusedError("is not installed: its program apertium-wblank-mode was not found.")
        default_directory = (
            os.environ.get("APERTIUM_DATADIR") or Path(program).parent.resolve().parent / "share" / "apertium"
        )
        modes = {path.stem: path for path in Path(self.settings["folder"] or default_directory, "modes").glob("*.mode")}
        line = subprocess.check_output(
            [program, "-z", modes[choose_mode(modes, self.languages)]],
            stdin=subprocess.DEVNULL,
            encoding="utf-8",
            timeout=TIMEOUT_SECONDS,
            creationflags=_NO_WINDOW,
        )
        # $1 is the generator's option (-n: no marks on unknown words) and $2 the tagger's.
        arguments = ["-n" if argument == "$1" else argument for argument in shlex.split(line) if argument != "$2"]
        return [list(command) for is_pipe, command in itertools.groupby(arguments, "|".__eq__) if not is_pipe]
