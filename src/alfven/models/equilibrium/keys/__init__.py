"""The keys of an equilibrium case. Units are SI, and signs are those of COCOS 1."""
