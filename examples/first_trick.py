# %% "La primera, para los críos": does taking the first trick matter?
import guinote

plays = guinote.simulate("casual", "casual", rules="aragon", level="play", games=50_000)

# %% One row a game: the play of whoever took its first trick.
first = plays.query("deal == 1 and trick == 1 and seat == trick_winner")
taken = guinote.estimate(first, "won")
print(f"The side that takes the first trick wins {taken.value:.1%} of games ({taken.low:.1%} to {taken.high:.1%}).")

# %% It depends on what the trick holds, and on what was spent to take it.
rich = (first.trick_points >= 10).rename("rich")
print(guinote.estimate(first, "won", by=[rich, "is_trump"]).round(3))
