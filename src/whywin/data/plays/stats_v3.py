"""NBA Stats PlayByPlayV3: one id a row. The assister and the incoming substitute are only names in the text."""

import polars as pl

from whywin.data.plays.feed import Feed, as_feed, iso_clock, kind_of, person, rebound_kind, timed, trip, whole

MARKS = ("action_type", "location", "person_id")
NEEDS = ("game_id", "action_number", "period", "clock", "action_type", "sub_type", "description", "location")
NEEDS += ("team_tricode", "person_id", "player_name", "score_home", "score_away")
USES = ("action_id", "player_name_i")
KINDS = {"made shot": "shot", "missed shot": "shot", "free throw": "free_throw", "rebound": "team_rebound"}
KINDS |= {"turnover": "turnover", "foul": "foul", "substitution": "substitution"}
KINDS |= {"jump ball": "jump_ball", "period": "period"}
# Where a row's text names the row's own player, which shows what the scorer calls him: Marc Morris, G. Hill.
OWN_LABEL = r"^SUB: .+ FOR (.+)$|^(?:MISS )?(.+?) (?:REBOUND|STEAL|BLOCK|Free Throw)"
KIND, TEXT, ACTION = pl.col("kind"), pl.col("description"), pl.col("action")


def parse(cells: pl.DataFrame) -> Feed:
    events = timed(cells, "game_id", "clock", iso_clock("clock")).with_columns(
        action=pl.col("action_type").str.to_lowercase(),
        detail=pl.col("sub_type").str.to_lowercase(),
        number=whole("action_number"),
        order=whole("action_id"),
        team=pl.col("team_tricode").str.to_uppercase(),
        at_home=pl.col("location").str.to_lowercase().replace_strict({"h": True, "v": False}, default=None),
        # Teams, coaches and referees have ids too, but no team's code beside them.
        player=pl.when(pl.col("team_tricode").is_not_null()).then(person("person_id")),
        home_score=whole("score_home"),
        away_score=whole("score_away"),
    )
    events = events.with_columns(kind=_kind(), team=pl.col("team").min().over("game", "at_home"))
    labels, names = _labels(events), _names(events)
    benched = ((ACTION == "ejection") | (pl.col("detail") == "double technical")).fill_null(False)
    events = _with_defenders(events).with_columns(
        kind=rebound_kind(TEXT),
        player=pl.when(~benched).then("player"),
        points=pl.when(ACTION == "made shot")
        .then(2 + TEXT.str.contains("3PT").cast(pl.Int64).fill_null(0))
        .when((KIND == "free_throw") & TEXT.str.contains("PTS"))
        .then(1),
        named=_plain(
            pl.when(KIND == "substitution")
            .then(TEXT.str.extract(r"^SUB: (.+) FOR "))
            .otherwise(TEXT.str.extract(r"\(([^()]+) \d+ AST\)"))
        ),
        **trip(TEXT),
    )
    events = _with_second(events, labels)
    lost = events.filter(pl.col("named").is_not_null(), pl.col("second").is_null())
    events = events.with_columns(
        assister=pl.when(KIND == "shot").then("second"),
        entering=pl.when(KIND == "substitution").then("second"),
    )
    note = f"Assists and substitutes whose name fits no player or several, left empty: {lost.height}."
    return Feed(as_feed(events), names, (note,) if lost.height else ())


def _kind() -> pl.Expr:
    foul = pl.when(ACTION == "foul").then("detail")
    return (
        pl.when(foul.str.contains("3 second|delay|double technical|too many|excess"))
        .then(pl.lit("other"))
        .when(foul.str.contains("technical|taunting|unsport"))
        .then(pl.lit("technical"))
        .otherwise(kind_of(ACTION, KINDS))
    )


def _with_defenders(events: pl.DataFrame) -> pl.DataFrame:
    """A steal or a block is a row of its own, without a type, under the number of the play that it belongs to."""
    keys = ["source", "game", "number"]
    defenders = (
        events.filter(ACTION.is_null())
        .group_by(keys)
        .agg(
            stealer=pl.col("player").filter(TEXT.str.contains("STEAL")).first(),
            blocker=pl.col("player").filter(TEXT.str.contains("BLOCK")).first(),
        )
    )
    return events.filter(ACTION.is_not_null()).join(defenders, on=keys, how="left", maintain_order="left")


def _labels(events: pl.DataFrame) -> pl.DataFrame:
    """game, team, named, second: what a player may be called. `exact` marks what the text itself calls him."""
    own = pl.coalesce(TEXT.str.extract(OWN_LABEL, 1), TEXT.str.extract(OWN_LABEL, 2))
    players = events.drop_nulls("player").with_columns(own=own)
    spellings = [
        players.select("game", "team", second="player", named=column, exact=column == "own").unique()
        for column in ("own", "player_name", "player_name_i")
    ]
    return pl.concat(spellings).drop_nulls().with_columns(_plain(pl.col("named")))


def _with_second(events: pl.DataFrame, labels: pl.DataFrame) -> pl.DataFrame:
    """Adds the id of the teammate who is `named`, if only one fits: in this game or, failing that, this season."""
    season = pl.col("game").str.slice(3, 2).alias("season")
    events, labels = events.with_row_index("position").with_columns(season), labels.with_columns(season)
    asked = events.drop_nulls("named").select("position", "game", "season", "team", "named", "player")
    fits = pl.concat(
        asked.join(known, on=[scope, "team", "named"]).select("position", "player", "second", tier=tier)
        for tier, (scope, known) in enumerate(
            [("game", labels.filter("exact")), ("game", labels), ("season", labels.drop("game").unique())]
        )
    )
    fits = fits.filter(pl.col("second").ne_missing(pl.col("player")))
    fits = fits.filter(pl.col("tier") == pl.col("tier").min().over("position")).unique(["position", "second"])
    found = fits.filter(pl.col("position").is_unique()).select("position", "second")
    return events.join(found, on="position", how="left", maintain_order="left")


def _names(events: pl.DataFrame) -> pl.DataFrame:
    names = events.select(player_id="player", player=pl.coalesce("player_name_i", "player_name"))
    return names.drop_nulls().unique()


def _plain(name: pl.Expr) -> pl.Expr:
    """Letters only, since the text spells Vučević without accents."""
    return name.str.normalize("NFKD").str.to_lowercase().str.replace_all("[^a-z0-9]", "")
