"""What the columns of the results' tables mean."""

COLUMN_HELP = {
    "Learning CTR": "Clicks per visit that the policy earned while it explored.",
    "Deployed CTR": "What its estimates would have earned on the same visits, with exploring off.",
    "Learning reward": "The mean reward that the policy earned while it explored.",
    "Deployed reward": "The mean reward that its estimates would have earned, with exploring off.",
    "Learning lift": "Learning CTR as a multiple of a random story's.",
    "Deployed lift": "Deployed CTR as a multiple of a random story's.",
    "Regret": "Expected clicks lost against showing each reader their own best story.",
    "Matches": "Events at which the policy chose the logged article. It learns only from these.",
    "Truth": "The mean true click chance of all its choices, which only the simulator knows.",
    "Gain over the log, in points": "Learning CTR less the log's own, in clicks per 100 visits.",
    "Learned from": "The events at which it chose the logged article, and so saw an outcome.",
}
