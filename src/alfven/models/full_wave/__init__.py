"""Full-wave FDTD in a magnetised plasma: reflectometry and electron-cyclotron beams."""
