package fit

// The columns that every space has.
const (
	columnObjective = "objective"
	columnNorm      = "norm"
	columnTrainRMSE = "train_rmse"
	columnLooRMSE   = "loo_rmse"
	columnCVRMSE    = "cv_rmse"
	columnTestRMSE  = "test_rmse"
	columnErrorL2   = "error_l2"
	columnTrainMiss = "train_miss"
	columnCVMiss    = "cv_miss"
	columnTestMiss  = "test_miss"
)

func commonColumns() []string {
	return []string{
		columnObjective, columnNorm, columnTrainRMSE, columnLooRMSE, columnCVRMSE, columnTestRMSE, columnErrorL2,
		columnTrainMiss, columnCVMiss, columnTestMiss,
	}
}
