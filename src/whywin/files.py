"""Writing a file whole or not at all, and where whywin keeps its own."""

import os
from pathlib import Path

from whywin.errors import InputError

FilePath = str | os.PathLike[str]


def cache_folder() -> Path:
    from platformdirs import user_cache_path

    return Path(os.environ.get("WHYWIN_CACHE") or user_cache_path("whywin")).expanduser()


def check_replaceable(path: FilePath, what: str, opening: str) -> None:
    """Output replaces only an empty file or earlier output, known by its `opening` without spaces."""
    target = Path(path).expanduser()
    if target.is_file() and target.stat().st_size and not opens_with(target, opening):
        raise InputError(f"{path} exists and is no {what}, so it is kept. Give another file name.")


def opens_with(path: Path, opening: str) -> bool:
    with path.open("rb") as file:
        return opening.encode() in b"".join(file.read(80).split())


def write_whole(path: FilePath, content: str | bytes) -> Path:
    """Writes beside the target and then renames, so a failed or interrupted run leaves the old file."""
    target = Path(path).expanduser()
    real = target.resolve()
    draft = real.parent / f".{real.name}.{os.getpid()}.part"
    try:
        if real.exists() and not real.is_file():
            raise InputError(f"Can't write {target}: it is not a file. Give a file name.")
        try:
            draft.write_bytes(content.encode() if isinstance(content, str) else content)
            if real.exists():
                draft.chmod(real.stat().st_mode)
            draft.replace(real)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Can't write {target}: {error.strerror}. Choose another place.") from None
    return target
