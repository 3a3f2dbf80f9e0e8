package blas

import (
	"slices"

	"github.com/kernsweep/kernsweep/numerics/cpu"
)

func init() {
	kernelSets[cpu.AVX2] = kernels{
		dot: dotAVX2, sumAbs: sumAbsAVX2, axpy: axpyAVX2, scale: scaleAVX2, mul: mulAVX2, rotate: rotateAVX2, exp: expAVX2,
		dot4: dot4AVX2, axpy4: axpy4AVX2, dotAxpy4: dotAxpy4AVX2,
		tiles: tilesByColumns(4, tileAVX2, edge1AVX2, edge2AVX2), tileRows: 6, tileCols: 8,
		pack: packAVX2, transpose4: transpose4AVX2,
	}
	kernelSets[cpu.AVX512] = kernels{
		dot: dotAVX512, sumAbs: sumAbsAVX512, axpy: axpyAVX512, scale: scaleAVX512, mul: mulAVX512, rotate: rotateAVX512, exp: expAVX512,
		dot4: dot4AVX512, axpy4: axpy4AVX512, dotAxpy4: dotAxpy4AVX512,
		tiles: tilesByColumns(8, tileAVX512, edge1AVX512, edge2AVX512, edge3AVX512, edge4AVX512), tileRows: 6, tileCols: 32,
		pack: packAVX512, transpose4: transpose4AVX2,
	}
}

// tilesByColumns lists the kernel for each width; edges[i] holds i+1 vectors a row.
func tilesByColumns(lanes int, full tile, edges ...tile) []tile {
	tiles := []tile{nil}
	for _, edge := range edges {
		tiles = append(tiles, slices.Repeat([]tile{edge}, lanes)...)
	}
	tiles[len(tiles)-1] = full
	return tiles
}
