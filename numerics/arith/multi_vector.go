package arith

func (f *multiField) Copy(z, x []Multi) {
	for i := range z {
		f.Set(&z[i], &x[i])
	}
}

func (*multiField) Zero(z []Multi) {
	for i := range z {
		z[i].setZero()
	}
}

func (f *multiField) AddScaled(z []Multi, a *Multi, x []Multi) {
	defer f.release(f.used)
	scale, term := f.temp(f.limbs), f.temp(f.limbs)
	f.Set(scale, a)
	for i := range z {
		f.Mul(term, scale, &x[i])
		f.Add(&z[i], &z[i], term)
	}
}

func (f *multiField) Scale(z []Multi, a *Multi, x []Multi) {
	defer f.release(f.used)
	scale := f.temp(f.limbs)
	f.Set(scale, a)
	for i := range z {
		f.Mul(&z[i], scale, &x[i])
	}
}

func (f *multiField) MulEach(z, x, y []Multi) {
	for i := range z {
		f.Mul(&z[i], &x[i], &y[i])
	}
}

func (f *multiField) ExpEach(z, x []Multi) {
	for i := range z {
		f.Exp(&z[i], &x[i])
	}
}

func (f *multiField) Rotate(x, y []Multi, c, s *Multi) {
	defer f.release(f.used)
	sx, sy := f.temp(f.limbs), f.temp(f.limbs)
	for i := range x {
		f.Mul(sx, s, &x[i])
		f.Mul(sy, s, &y[i])
		f.Mul(&x[i], c, &x[i])
		f.Add(&x[i], &x[i], sy)
		f.Mul(&y[i], c, &y[i])
		f.Sub(&y[i], &y[i], sx)
	}
}
