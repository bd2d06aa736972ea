"""One row a game, under the usual spellings of each header."""

from whywin.data.layouts.layout import Layout, pairs

HOME = "home_{0} {0}_home home_team_{0} {0}_home_team h_{0} host_{0}"
AWAY = "away_{0} {0}_away away_team_{0} {0}_away_team a_{0} visitor_{0} visitor_team_{0} visiting_{0} v_{0} road_{0}"

PLAIN = Layout(
    "plain",
    marks="",
    columns={
        "date": "date game_date match_date gameday dates date_time start_date kickoff kickoff_time utc_date "
        "date_utc date_gmt game_date_est schedule_date start_time timestamp datum fecha day",
        "season": "season schedule_season season_year saison",
        "home": "home home_team team_home home_team_name home_name home_club home_side host hosts team1 "
        "home_team_abbreviation home_team_id home_id",
        "away": "away away_team team_away away_team_name away_name away_club away_side visitor visitors "
        "visitor_team visiting_team visitor_team_name road road_team guest guests team2 "
        "away_team_abbreviation away_team_id visitor_team_id away_id",
        **{
            f"{side}_score": f"{spellings} {extra}"
            for (side, extra), spellings in zip(
                [("home", "fthg hg score1"), ("away", "ftag ag score2")],
                pairs(HOME, AWAY, score="score goals points pts runs goal goal_count final_score").values(),
                strict=True,
            )
        },
        "neutral": "neutral neutral_site neutral_venue neutral_ground neutral_field neutral_court is_neutral "
        "is_neutral_site stadium_neutral",
        "overtime": "overtime ot extra_time num_ot ot_count",
        "playoff": "playoff playoffs is_playoff postseason schedule_playoff bowl",
        "stage": "stage game_type season_type",
        "status": "status match_status game_status",
        "league": "league div division",
        "tier": "tier",
        "attendance": "attendance attend att crowd",
        "home_win": "home_win binary_response home_team_wins",
        "spread": "spread spread_line",
        "total_line": "total_line over_under over_under_line",
        **{f"market_{outcome}": f"market_{outcome}" for outcome in ("home", "draw", "away")},
        **{f"odds_{outcome}": f"odds_{outcome} {outcome}_odds" for outcome in ("home", "draw", "away")},
        **{f"moneyline_{side}": f"moneyline_{side} {side}_moneyline {side}_ml" for side in ("home", "away")},
        **pairs(HOME, AWAY, xg="xg expected_goals", shots_on_target="shots_on_target sot"),
        **pairs(HOME, AWAY, quarterback="quarterback qb_name qb"),
    },
)
