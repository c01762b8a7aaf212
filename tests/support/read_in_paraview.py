"""For pvpython: prints the points, cells and arrays of each file at its last time, as JSON."""

import json
import sys

from paraview import simple
from vtkmodules.util.numpy_support import vtk_to_numpy


def read(file):
    reader = simple.OpenDataFile(file)
    reader.UpdatePipeline(1e300)
    grid = reader.GetClientSideObject().GetOutputDataObject(0)
    arrays = {
        data.GetArrayName(i): vtk_to_numpy(data.GetArray(i)).tolist()
        for data in (grid.GetPointData(), grid.GetCellData())
        for i in range(data.GetNumberOfArrays())
    }
    quadrilaterals = grid.GetNumberOfCells() if grid.GetCellData().GetNumberOfArrays() else 0
    return {
        "points": [grid.GetPoint(i) for i in range(grid.GetNumberOfPoints())],
        "cells": [[grid.GetCell(i).GetPointId(k) for k in range(4)] for i in range(quadrilaterals)],
        "arrays": arrays,
    }


print(json.dumps([read(file) for file in sys.argv[1:]]))
