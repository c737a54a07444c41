"""The rules of Guiñote: cards, rule options, tricks and scoring."""
