"""How often equal systems get a verdict, with a look after every rating.

python -m benchmarks.false_winners
"""

from tests.campaigns.goals import simulated

MODELS = {
    "Scores of 0 to 100": simulated.direct,
    "Scores of 0 to 6": simulated.short_scale,
    "MQM penalties": simulated.penalties,
    "MQM, few major errors against many minor": simulated.unlike_penalties,
}
SIZES = ((2, 2000, 2000), (6, 500, 500))  # Systems, segments, campaigns.


def main() -> None:
    print("| Ratings | Systems | Campaigns | False winner | Any false verdict | By a t-test |")
    for name, model in MODELS.items():
        for systems, segments, campaigns in SIZES:
            rates = simulated.false_verdicts(model, systems, campaigns, segments)
            cells = " | ".join(f"{rate:.1%}" for rate in rates)
            print(f"| {name} | {systems} | {campaigns:,} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
