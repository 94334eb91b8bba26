package events

import (
	"net/http"
	"testing"

	"github.com/go-rod/rod/lib/proto"
)

func TestIsLongPoll(t *testing.T) {
	j := New(Options{})
	for _, address := range []string{"/orders?page=1&_=17", "/cart", "/inbox", "/inbox"} {
		j.recordResponse("http://app" + address)
	}
	for address, want := range map[string]bool{
		"/socket.io/?EIO=4&transport=polling": true, "/message-bus/1f/poll": true, "/api/long-poll?id=1": true, "/poll.php": true,
		"/db/_changes?feed=longpoll": true, "/sync?since=3&timeout=30000": true, "/orders?page=1&_=18": true,
		"/inbox": true, "/cart": false, "/orders?page=2": false, "/api/polls": false, "/poll/7/results": false, "/api/events": false, "/waitlist": false,
	} {
		if j.isLongPoll(&proto.NetworkRequest{Method: http.MethodGet, URL: "http://app" + address}) != want {
			t.Errorf("%s: want %t", address, want)
		}
	}
}
