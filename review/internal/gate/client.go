package gate

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"strconv"
	"sync"

	"github.com/go-json-experiment/json"

	"mcpadmit/collect/wire/rpc"
	"mcpadmit/records"
)

// client is the gate's side of the conversation with the agent's MCP client.
type client struct {
	life context.Context
	fail context.CancelCauseFunc
	// inputClosed is closed when the client can answer nothing more.
	inputClosed chan struct{}
	// relays counts the requests that are owed a reply.
	relays sync.WaitGroup

	writing sync.Mutex
	out     io.Writer

	mu sync.Mutex
	// capabilities and initialized come from the legacy handshake.
	capabilities rpc.Object
	initialized  bool
	// level and subscribed are a legacy client's log level and resource subscriptions.
	level      string
	subscribed map[string]bool
	// open cancels each request that is being relayed, listens holds the subscriptions, and asked
	// takes the reply to each of the gate's own requests. All go by keyOf the id.
	open    map[string]context.CancelFunc
	listens map[string]listen
	asked   map[string]chan rpc.Message
	lastID  int
}

// listen is an open subscriptions/listen, with the URIs that it was granted.
type listen struct {
	rpc.Message
	uris []string
}

// maxOpen bounds the memory that one client can tie up.
const maxOpen = 1024

func newClient(life context.Context, out io.Writer, fail context.CancelCauseFunc) *client {
	return &client{
		life: life, fail: fail, out: out, inputClosed: make(chan struct{}),
		open: map[string]context.CancelFunc{}, listens: map[string]listen{}, asked: map[string]chan rpc.Message{},
		subscribed: map[string]bool{},
	}
}

// keyOf is the same for every spelling of one id or token.
func keyOf(value []byte) string {
	if canonical, err := records.Canonical(value); err == nil {
		return string(canonical)
	}
	return string(value)
}

func (c *client) send(message rpc.Message) {
	line := message.Line()
	c.writing.Lock()
	defer c.writing.Unlock()
	if c.life.Err() != nil {
		return
	}
	if _, err := c.out.Write(line); err != nil {
		c.fail(fmt.Errorf("cannot write to the client: %w; start the gate from an MCP client", err))
	}
}

func (c *client) legacyCapabilities() rpc.Object {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.capabilities
}

// checkID refuses a request whose reply could not be told from another's. The caller holds mu.
func (c *client) checkID(id []byte) error {
	_, relayed := c.open[keyOf(id)]
	if _, listening := c.listens[keyOf(id)]; relayed || listening {
		return errors.New("a request with this id is still open; give each request its own")
	}
	if len(c.open)+len(c.listens) >= maxOpen {
		return fmt.Errorf("%d requests are open; wait for one to end", maxOpen)
	}
	return nil
}

// relay works out a reply apart from the read loop. A cancelled request gets none.
func (c *client) relay(request rpc.Message, work func(ctx context.Context) rpc.Message) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.checkID(request.ID); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(c.life)
	key := keyOf(request.ID)
	c.open[key] = cancel
	c.relays.Go(func() {
		defer cancel()
		reply := work(ctx)
		c.mu.Lock()
		delete(c.open, key)
		c.mu.Unlock()
		reply.ID = request.ID
		if ctx.Err() == nil {
			c.send(reply)
		}
	})
	return nil
}

// cancel ends a request, and reports whether that ends subscriptions to resources.
func (c *client) cancel(id []byte) (unsubscribed bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	unsubscribed = len(c.listens[keyOf(id)].uris) > 0
	delete(c.listens, keyOf(id))
	if cancel, open := c.open[keyOf(id)]; open {
		cancel()
	}
	return unsubscribed
}

func (c *client) listen(request rpc.Message, uris []string) error {
	c.mu.Lock()
	err := c.checkID(request.ID)
	c.mu.Unlock()
	if err != nil {
		return err
	}
	var granted rpc.Object
	for _, topic := range rpc.Topics() {
		if wants(request, topic) {
			granted = granted.With(topic.Filter(), []byte("true"))
		}
	}
	if len(uris) > 0 {
		quoted, _ := json.Marshal(uris) // They were read from JSON.
		granted = granted.With(rpc.FilterResources, quoted)
	}
	params := rpc.Object{}.With("notifications", granted.JSON())
	c.send(rpc.Message{Method: rpc.MethodAcknowledged, Params: params.JSON()}.Within(request.ID))
	c.mu.Lock()
	defer c.mu.Unlock()
	c.listens[keyOf(request.ID)] = listen{request, uris}
	return nil
}

func wants(listen rpc.Message, topic rpc.Topic) bool {
	return string(rpc.ObjectOf(listen.Params).Object("notifications").Get(topic.Filter())) == "true"
}

// announce tells the client that lists changed.
func (c *client) announce(topics ...rpc.Topic) {
	c.mu.Lock()
	initialized, listens := c.initialized, maps.Clone(c.listens)
	c.mu.Unlock()
	for _, topic := range topics {
		notice := rpc.Message{Method: topic.Notice()}
		if initialized {
			c.send(notice)
		}
		for _, listen := range listens {
			if wants(listen.Message, topic) {
				c.send(notice.Within(listen.ID))
			}
		}
	}
}

// ask puts a server's request to a legacy client, under an id of the gate's own.
func (c *client) ask(ctx context.Context, request rpc.Message) rpc.Message {
	answered := make(chan rpc.Message, 1)
	c.mu.Lock()
	c.lastID++
	request.ID = rpc.Quote("gate-" + strconv.Itoa(c.lastID))
	c.asked[string(request.ID)] = answered
	c.mu.Unlock()
	c.send(request)
	select {
	case reply := <-answered:
		return reply
	case <-ctx.Done():
		c.send(rpc.Message{Method: rpc.MethodCancelled, Params: rpc.Object{}.With("requestId", request.ID).JSON()})
	case <-c.inputClosed:
	}
	unanswered := request.Fail(codeRefused, "the client did not answer")
	c.deliver(unanswered)
	return unanswered
}

func (c *client) deliver(reply rpc.Message) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if answered, open := c.asked[keyOf(reply.ID)]; open {
		delete(c.asked, keyOf(reply.ID))
		answered <- reply
	}
}
