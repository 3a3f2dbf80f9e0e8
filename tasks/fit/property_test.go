package fit_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"pgregory.net/rapid"

	"github.com/kernsweep/kernsweep/internal/sweep/sweeptest"
)

// drawData returns a noisy wave in the plane, whose values are labels if the loss classifies.
func drawData(t *rapid.T, lines int, loss string) sweeptest.Files {
	random, text := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)), "u,v,y\n"
	for i := range lines {
		u, v := random.Float64(), random.Float64()
		y := math.Sin(5*u+v) + 0.2*random.NormFloat64()
		if loss == "hinge" || loss == "logistic" {
			y = math.Copysign(1, y)
		}
		if i < 2 {
			y = float64(2*i - 1)
		}
		text += fmt.Sprintf("%.4f,%.4f,%.3f\n", u, v, y)
	}
	return sweeptest.Files{"data.csv": text}
}

func drawModel(t *rapid.T) (keys, loss string) {
	loss = rapid.SampledFrom([]string{"square", "absolute", "epsilon", "hinge", "logistic"}).Draw(t, "loss")
	return fmt.Sprintf("data: data.csv, response: y, loss: %s, kernel: %s, sigma: %g", loss,
		rapid.SampledFrom([]string{"gaussian", "laplace", "matern52", "imq", "expdot"}).Draw(t, "kernel"),
		rapid.SampledFrom([]float64{0.4, 1, 3}).Draw(t, "sigma")), loss
}

func TestAPathAgreesWithItsRowsAloneAtMoreDigits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		keys, loss := drawModel(t)
		files := drawData(t, rapid.IntRange(6, 16).Draw(t, "lines"), loss)
		path := solve(t, files, "%s, folds: 3, lambda: [0, 1e-9..10 times 100]", keys)
		on := rapid.SampledFrom(path).Draw(t, "row")
		alone := solve(t, files, "%s, folds: 3, digits: 10, lambda: %s", keys, on["lambda"])[0]
		on.Expect(t, alone.Only("objective", "norm", "train_rmse", "loo_rmse", "cv_rmse", "train_miss", "cv_miss"), 5)
	})
}

func TestLambdaAndRadiusAgree(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		keys, loss := drawModel(t)
		files, lambda := drawData(t, rapid.IntRange(6, 16).Draw(t, "lines"), loss), rapid.SampledFrom([]float64{0.3, 1, 5}).Draw(t, "lambda")
		penalised := solve(t, files, "%s, digits: 10, lambda: %g", keys, lambda)[0]
		norm, objective := penalised.Float("norm"), penalised.Float("objective")
		bounded := solve(t, files, "%s, digits: 10, R: %s", keys, penalised["norm"])[0]
		if got := bounded.Float("objective") + lambda*norm*norm/2; !(math.Abs(got/objective-1) < 1e-8) {
			t.Fatalf("%v gives the objective %g, but lambda gives %v", bounded, got, penalised)
		}
	})
}
