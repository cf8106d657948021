package proto

// What a gate compares with its limit.
const (
	FormValue      = "value"
	FormDifference = "difference"
	FormRatio      = "ratio"
)

// The statistics that a gate can be on.
const (
	StatisticMean   = "mean"
	StatisticMedian = "median"
	StatisticP95    = "p95"
)
