package main

import (
	"fmt"
	"io"
	"maps"
	"sync"

	"example.com/hangs/queue"
	"example.com/hangs/store"
)

func init() {
	maps.Copy(resting, map[string]func(){
		"transfer": opposedTransfers, "globals": globals, "two-fields": twoFields, "wrapped": wrapped,
		"philosophers": philosophers, "stringer": stringer, "read-again": readAgain, "upgrade": upgrade,
		"generic": generic, "iterator": iterator, "once": onceInsideOnce, "once-value": onceValue,
		"locker": locker, "deferred": deferred, "observer": observer, "captured": captured,
		"pay": pay, "shards": shards, "keyed": keyed, "registry": registerTwice, "lock-all": lockAllOpposed,
	})
}

type Account struct {
	mu      sync.Mutex
	balance int
}

func (a *Account) Balance() int {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.balance
}

func transfer(from, to *Account, amount int, pause func()) {
	from.mu.Lock()
	defer from.mu.Unlock()
	pause()
	to.mu.Lock()
	defer to.mu.Unlock()
	from.balance -= amount
	to.balance += amount
}

func opposedTransfers() {
	a, b, pause := new(Account), new(Account), meeting(2)
	inTurn(func() { transfer(a, b, 10, pause) }, func() { transfer(b, a, 20, pause) }, times(3, func() { a.Balance() }))
}

var configMu, routesMu sync.Mutex

func reloadConfig(pause func()) {
	configMu.Lock()
	pause()
	routesMu.Lock()
	routesMu.Unlock()
	configMu.Unlock()
}

func addRoute(pause func()) {
	routesMu.Lock()
	pause()
	configMu.Lock()
	configMu.Unlock()
	routesMu.Unlock()
}

func globals() {
	pause := meeting(2)
	go reloadConfig(pause)
	go addRoute(pause)
}

type Conn struct {
	readMu, writeMu sync.Mutex
	pause           func()
	closed          bool
}

func (c *Conn) Close() {
	c.writeMu.Lock()
	defer c.writeMu.Unlock()
	c.pause()
	c.readMu.Lock()
	defer c.readMu.Unlock()
	c.closed = true
}

func (c *Conn) Read() {
	c.readMu.Lock()
	defer c.readMu.Unlock()
	c.pause()
	c.acknowledge()
}

func (c *Conn) acknowledge() {
	c.writeMu.Lock()
	defer c.writeMu.Unlock()
	c.closed = false
}

func twoFields() {
	c := &Conn{pause: meeting(2)}
	go c.Close()
	go c.Read()
}

func wrapped() {
	index := &store.Index{Pause: meeting(2)}
	index.Orders = &store.Orders{Index: index}
	inTurn(index.Rebuild, index.Orders.Insert, times(12, index.Orders.Insert))
}

type Fork struct{ sync.Mutex }

type Philosopher struct{ left, right *Fork }

func (p *Philosopher) dine(pause func()) {
	p.left.Lock()
	pause()
	p.right.Lock()
	p.right.Unlock()
	p.left.Unlock()
}

func philosophers() {
	forks, pause := make([]Fork, 5), meeting(5)
	for i := range forks {
		go (&Philosopher{&forks[i], &forks[(i+1)%5]}).dine(pause)
	}
}

type Job struct {
	mu    sync.Mutex
	state string
}

func (j *Job) String() string {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.state
}

func (j *Job) Cancel() {
	j.mu.Lock()
	defer j.mu.Unlock()
	fmt.Fprintf(io.Discard, "cancelling %v", j)
	j.state = "cancelled"
}

func stringer() {
	j := new(Job)
	inTurn(j.Cancel, times(2, j.Cancel))
}

type Settings struct {
	mu     sync.RWMutex
	values map[string]string
	pause  chan struct{}
}

func (s *Settings) Get(key string) string {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.values[key]
}

func (s *Settings) Set(key, value string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.values[key] = value
}

func (s *Settings) Address() string {
	s.mu.RLock()
	defer s.mu.RUnlock()
	<-s.pause
	return s.Get("host") + s.values["port"]
}

func (s *Settings) GetOrSet(key string) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if s.values[key] == "" {
		s.Set(key, "default")
	}
}

func readAgain() {
	s := &Settings{values: map[string]string{}, pause: make(chan struct{})}
	inTurn(func() { s.Address() }, func() { s.Set("a", "b") }, func() { close(s.pause) }, times(3, func() { s.Get("a") }))
}

func upgrade() {
	s := &Settings{values: map[string]string{}}
	inTurn(func() { s.GetOrSet("a") }, times(2, func() { s.Get("a") }))
}

func generic() {
	q := new(queue.Queue[string])
	q.Push("a")
	go q.Each(func(item string) { q.Push(item + item) })
}

func iterator() {
	q := new(queue.Queue[int])
	q.Push(1)
	for n := range q.All {
		q.Push(n + 1)
	}
}

type Client struct {
	setup sync.Once
	token string
}

func (c *Client) ready() {
	c.setup.Do(func() {
		c.token = c.call("login")
	})
}

func (c *Client) call(method string) string {
	c.ready()
	return method + c.token
}

func onceInsideOnce() {
	c := new(Client)
	inTurn(func() { c.call("a") }, times(2, func() { c.call("b") }))
}

var homeDir func() string

func init() { homeDir = sync.OnceValue(func() string { return cacheDir() + "/.." }) }

func cacheDir() string { return homeDir() + "/cache" }

func onceValue() { go cacheDir() }

func withLock(l sync.Locker, f func()) {
	l.Lock()
	defer l.Unlock()
	f()
}

type Table struct {
	rows int
	mu   sync.Mutex
}

func (t *Table) grow() {
	withLock(&t.mu, func() {
		t.rows++
	})
}

func locker() {
	t := new(Table)
	go withLock(&t.mu, t.grow)
}

type Session struct {
	mu   sync.Mutex
	uses int
}

func (s *Session) touch() {
	s.mu.Lock()
	s.uses++
	s.mu.Unlock()
}

func (s *Session) Use() {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer s.touch()
	s.uses++
}

func deferred() { go new(Session).Use() }

type Bus struct {
	mu       sync.Mutex
	handlers []func()
}

func (b *Bus) Subscribe(handler func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.handlers = append(b.handlers, handler)
}

func (b *Bus) Publish() {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, handler := range b.handlers {
		handler()
	}
}

// janitor is a method of the same object, and holds nothing while it waits.
func (b *Bus) janitor(stop chan struct{}, sweep chan int) {
	for {
		select {
		case <-stop:
			return
		case <-sweep:
			b.Subscribe(nil)
		}
	}
}

func observer() {
	b := new(Bus)
	go b.janitor(make(chan struct{}), make(chan int))
	b.Subscribe(func() { b.Subscribe(func() {}) })
	go b.Publish()
}

func captured() {
	var a, b sync.Mutex
	pause := meeting(2)
	go func() {
		a.Lock()
		defer a.Unlock()
		pause()
		b.Lock()
		defer b.Unlock()
	}()
	go func() {
		b.Lock()
		defer b.Unlock()
		pause()
		a.Lock()
		defer a.Unlock()
	}()
}

func (a *Account) Pay(to *Account, pause func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	pause()
	to.Balance()
}

func pay() {
	a, b, pause := new(Account), new(Account), meeting(2)
	inTurn(func() { a.Pay(b, pause) }, func() { b.Pay(a, pause) }, times(3, func() { a.Pay(b, pause) }))
}

type Shards struct{ shards [8]Table }

func (s *Shards) Move(from, to int, pause func()) {
	s.shards[from].mu.Lock()
	defer s.shards[from].mu.Unlock()
	pause()
	s.shards[to].mu.Lock()
	defer s.shards[to].mu.Unlock()
}

func shards() {
	s, pause := new(Shards), meeting(2)
	go s.Move(1, 2, pause)
	go s.Move(2, 1, pause)
}

type Files struct{ locks map[string]*sync.Mutex }

func (f *Files) Lock(name string) (unlock func()) {
	l := f.locks[name]
	l.Lock()
	return func() { l.Unlock() }
}

func rename(f *Files, from, to string, pause func()) {
	defer f.Lock(from)()
	pause()
	defer f.Lock(to)()
}

func keyed() {
	f, pause := &Files{map[string]*sync.Mutex{"a": {}, "b": {}}}, meeting(2)
	go rename(f, "a", "b", pause)
	go rename(f, "b", "a", pause)
}

var registry struct {
	sync.Mutex
	names int
}

func register() {
	registry.Lock()
	defer registry.Unlock()
	registry.names = registered() + 1
}

func registered() int {
	registry.Lock()
	defer registry.Unlock()
	return registry.names
}

func registerTwice() { inTurn(register, times(2, register)) }

func lockAll(pause func(), locks ...*sync.Mutex) (unlock func()) {
	for _, l := range locks {
		l.Lock()
		pause()
	}
	return func() {
		for _, l := range locks {
			l.Unlock()
		}
	}
}

func lockAllOpposed() {
	a, b, pause := new(sync.Mutex), new(sync.Mutex), meeting(2)
	go func() { defer lockAll(pause, a, b)() }()
	go func() { defer lockAll(pause, b, a)() }()
}
